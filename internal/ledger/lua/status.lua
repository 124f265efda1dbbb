-- Replies with the budget, and then the live leases, tickets and workers, each as
-- a list of ids and JSON entries in turn.
local function listed(key)
  local flat = {}
  for id, entry in pairs(live(key)) do
    table.insert(flat, id)
    table.insert(flat, cjson.encode(entry))
  end
  return flat
end

local answer = reply('ok', pool)
for _, key in ipairs({LEASES, TICKETS, WORKERS}) do table.insert(answer, listed(key)) end
return answer
