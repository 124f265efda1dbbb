-- Grants request.bytes and a slot to request.id, or keeps its place in line.
-- Replies "ok" with the fence, or "wait".
local leases = live(LEASES)
if leases[request.id] then
  if leases[request.id].digest ~= request.digest then return reply('conflict') end
  return reply('ok', leases[request.id].fence)
end

local workers, tickets = live(WORKERS), live(TICKETS)
local largest, free_slots, free_on_hosts = 0, 0, 0
for _, worker in pairs(workers) do
  largest = math.max(largest, worker.bytes)
  free_slots, free_on_hosts = free_slots + worker.slots, free_on_hosts + worker.bytes
end

local free, by_tenant = pool, {}
for _, lease in pairs(leases) do
  free = free - lease.bytes
  by_tenant[lease.tenant] = (by_tenant[lease.tenant] or 0) + lease.bytes
  local worker = lease.worker and workers[lease.worker]
  if worker or lease.state == 'reserved' then
    free_slots, free_on_hosts = free_slots - 1, free_on_hosts - lease.bytes
  end
  if worker then
    worker.slots, worker.bytes = worker.slots - 1, worker.bytes - lease.bytes
  end
end

-- A ticket that waits for its own tenant, or for a larger pool, holds nobody up.
local function eligible(ticket)
  local within_quota = ticket.quota == 0 or (by_tenant[ticket.tenant] or 0) + ticket.bytes <= ticket.quota
  return within_quota and ticket.bytes <= math.min(largest, pool)
end

local mine = tickets[request.id] or {turn = redis.call('HINCRBY', META, 'turn', 1)}
mine.tenant, mine.job, mine.bytes, mine.quota = request.tenant, request.job, request.bytes, request.quota

local function grantable()
  if now < quiet_until or not eligible(mine) then return false end
  if mine.bytes > free or mine.bytes > free_on_hosts or free_slots < 1 then return false end
  for _, other in pairs(tickets) do
    if other.turn < mine.turn and eligible(other) then return false end
  end
  for _, worker in pairs(workers) do
    if worker.slots > 0 and worker.bytes >= mine.bytes then return true end
  end
  return false
end

if not grantable() then
  put(TICKETS, request.id, mine)
  return reply('wait')
end

local fence = redis.call('HINCRBY', META, 'fence', 1)
put(LEASES, request.id, {state = 'reserved', tenant = mine.tenant, job = mine.job, bytes = mine.bytes, digest = request.digest, fence = fence})
if redis.call('HDEL', TICKETS, request.id) > 0 then wake() end
return reply('ok', fence)
