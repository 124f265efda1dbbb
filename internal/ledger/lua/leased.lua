-- Replies with the sum of the live leases.
local sum = 0
for _, lease in pairs(live(LEASES)) do sum = sum + lease.bytes end
return reply('ok', sum)
