-- Moves a lease from reserved to running on request.worker. request.claim tells
-- a repeated call from a second delivery of the same job.
local lease = named()
if not lease then return reply('lost') end
if lease.expires <= now then return reply(lease.worker and 'abandoned' or 'lost') end
if lease.digest ~= request.digest or lease.bytes ~= request.bytes then return reply('conflict') end
if lease.state ~= 'reserved' then return reply(lease.claim == request.claim and 'ok' or 'taken') end

local room = request.host_bytes
for _, other in pairs(live(LEASES)) do
  if other.worker == request.worker then room = room - other.bytes end
end
if lease.bytes > room then return reply('no-room') end

lease.state, lease.worker, lease.claim = 'running', request.worker, request.claim
put(LEASES, request.id, lease)
return reply('ok')
