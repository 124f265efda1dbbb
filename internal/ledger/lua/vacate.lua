-- Frees the slot of a lease whose VM has ended. Its bytes stay leased.
local lease = held()
if not lease then return reply('lost') end
lease.worker = nil
put(LEASES, request.id, lease)
wake()
return reply('ok')
