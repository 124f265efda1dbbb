-- Replies with the largest lease that the pool could grant when idle. With no
-- worker alive that is the budget, so that jobs wait for one.
local largest = 0
for _, worker in pairs(live(WORKERS)) do largest = math.max(largest, worker.bytes) end
local most = quota == '0' and pool or math.min(pool, tonumber(quota))
return reply('ok', largest > 0 and math.min(most, largest) or most)
