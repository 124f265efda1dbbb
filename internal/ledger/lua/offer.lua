-- Offers a worker's slots and bytes for one term. No slots withdraws the offer.
if request.slots == 0 then
  redis.call('HDEL', WORKERS, request.worker)
  return reply('ok')
end
local before = get(WORKERS, request.worker)
put(WORKERS, request.worker, {slots = request.slots, bytes = request.host_bytes})
if not before or before.expires <= now then wake() end
return reply('ok')
