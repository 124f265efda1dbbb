-- Gives up request.id's place in line.
if redis.call('HDEL', TICKETS, request.id) > 0 then wake() end
return reply('ok')
