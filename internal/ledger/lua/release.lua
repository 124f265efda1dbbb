-- Ends a lease in any state. A stale token ends nothing.
if named() then
  redis.call('HDEL', LEASES, request.id)
  wake()
end
return reply('ok')
