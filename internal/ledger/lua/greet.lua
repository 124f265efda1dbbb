-- Runs first on each connection, with the server's run id and uptime. A server
-- that restarted or took over may have forgotten its last grants and still have
-- the epoch, so nothing is granted until such leases have lapsed. With no data at
-- all, they are older than the server.
local known = redis.call('HGET', META, 'server')
if known ~= request.server then
  local since = known and now or now - request.uptime
  redis.call('HSET', META, 'server', request.server, 'quiet_until', digits(math.max(quiet_until, since + request.term)))
end
return reply('ok')
