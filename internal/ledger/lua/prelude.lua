-- Every script starts with this.
--
-- KEYS: the hashes meta, leases, workers and tickets. The last three map an id
--       to a JSON entry that is live until its "expires", by this server's clock.
-- ARGV: one JSON object, the request.
-- Reply: {epoch, stored budget, status, number}.
--
-- Sums are derived from the entries each time, so no counter can drift. Numbers
-- stay below 10^14, where Redis's Lua starts to round them. In the embedded
-- interpreter, what cjson.decode gives can be indexed and not iterated.
local META, LEASES, WORKERS, TICKETS = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local FORMAT = '1'
-- How long an expired lease is kept to show that its worker went silent.
local REMEMBER_MS = 600000

local request = cjson.decode(ARGV[1])
local clock = redis.call('TIME')
local now = tonumber(clock[1]) * 1000 + math.floor(tonumber(clock[2]) / 1000)

local function digits(n) return string.format('%.0f', n) end

local meta = redis.call('HMGET', META, 'format', 'epoch', 'born', 'quiet_until', 'budget', 'quota')
if not meta[1] then
  meta = {FORMAT, request.new_epoch, digits(now), '0'}
  redis.call('HSET', META, 'format', meta[1], 'epoch', meta[2], 'born', meta[3], 'quiet_until', meta[4])
elseif meta[1] ~= FORMAT then
  return redis.error_reply('the ledger has format ' .. meta[1] .. ' and this build knows ' .. FORMAT)
end
local epoch, quiet_until = meta[2], tonumber(meta[4])

-- A caller that knew another epoch proves that the data was lost. Jobs may
-- still run on forgotten leases, so nothing is granted until those have lapsed.
if request.known_epoch ~= '' and request.known_epoch ~= epoch then
  quiet_until = math.max(quiet_until, tonumber(meta[3]) + request.term)
  redis.call('HSET', META, 'quiet_until', digits(quiet_until))
end

-- A budget that an operator set replaces the stored one. One that a caller only
-- remembers fills its absence, so a loss of data does not bring back the default.
local stored_budget = tonumber(meta[5] or '0')
if request.budget ~= stored_budget and (request.budget_is_set or stored_budget == 0) then
  stored_budget = request.budget
  redis.call('HSET', META, 'budget', digits(stored_budget))
end
local pool = stored_budget > 0 and stored_budget or request.default_budget

-- Admitters leave their quota here, so that a gateway's check lowers a cap as they would.
local quota = request.pool_quota or meta[6] or '0'
if quota ~= (meta[6] or '0') then redis.call('HSET', META, 'quota', quota) end

local function reply(status, number) return {epoch, stored_budget, status, number or 0} end

local function wake() redis.call('PUBLISH', META, '') end

local function get(key, id)
  local text = redis.call('HGET', key, id)
  return text and cjson.decode(text)
end

local function put(key, id, entry)
  entry.expires = now + request.term
  redis.call('HSET', key, id, cjson.encode(entry))
end

-- live returns the unexpired entries of a hash and removes the others.
local function live(key)
  local flat, entries = redis.call('HGETALL', key), {}
  for i = 1, #flat, 2 do
    local entry = cjson.decode(flat[i + 1])
    if entry.expires > now then
      entries[flat[i]] = entry
    elseif not entry.worker or entry.expires + REMEMBER_MS <= now then
      redis.call('HDEL', key, flat[i])
    end
  end
  return entries
end

-- named returns the lease that the request's token names, expired or not.
local function named()
  local lease = get(LEASES, request.id)
  return lease and request.epoch == epoch and lease.fence == request.fence and lease
end

-- held returns that lease only while it is live.
local function held()
  local lease = named()
  return lease and lease.expires > now and lease
end
