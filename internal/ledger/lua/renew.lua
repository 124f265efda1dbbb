-- Extends a live lease by one term.
local lease = held()
if not lease then return reply('lost') end
put(LEASES, request.id, lease)
return reply('ok')
