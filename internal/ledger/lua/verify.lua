-- Moves a lease from running to verified.
local lease = held()
if not lease then return reply('lost') end
if lease.state == 'reserved' then return reply('conflict') end
lease.state, lease.worker = 'verified', nil
put(LEASES, request.id, lease)
return reply('ok')
