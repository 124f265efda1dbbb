-- Ends a lease. A stale token ends nothing. With request.if_idle, a lease that a
-- worker may be running on is left alone, and the reply is "taken".
local lease = named()
if lease then
  if request.if_idle and lease.worker and lease.expires > now then return reply('taken') end
  redis.call('HDEL', LEASES, request.id)
  wake()
end
return reply('ok')
