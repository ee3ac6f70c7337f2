-- A worker's heartbeat: it renews the worker's leases, reclaims those that have run out, and hands out units.

local OUTAGE = 3000  -- if no heartbeat has come for this long, Redis was down, and the workers may not have been
local WORKERS_TTL = 60000  -- the workers' keys outlive the last worker by this much

local function count_slots()
  call('DEL', SLOTS)
  for _, entry in ipairs(call('HVALS', WORKERS)) do
    local worker = cjson.decode(entry)
    call('HINCRBY', SLOTS, worker.version, worker.slots)
  end
end

local function forget(worker)
  call('HDEL', WORKERS, worker)
  call('ZREM', SEEN, worker)
end

local function register(id, entry)
  local changed = call('HGET', WORKERS, id) ~= entry
  call('HSET', WORKERS, id, entry)
  call('ZADD', SEEN, now + LEASE, id)
  for _, worker in ipairs(call('ZRANGEBYSCORE', SEEN, '-inf', now)) do
    forget(worker)
    changed = true
  end
  if changed then count_slots() end
  for _, name in ipairs({WORKERS, SEEN, SLOTS}) do call('PEXPIRE', name, WORKERS_TTL) end
end

local function extend_leases(id)
  for _, index in ipairs(call('ZRANGE', key(id, HELD), 0, -1)) do
    call('ZADD', key(id, HELD), now + LEASE, index)
  end
end

local function reclaim(id)
  for _, index in ipairs(call('ZRANGEBYSCORE', key(id, HELD), '-inf', now)) do
    if not is_active(id) then return end
    count_failure(id, index, 'lost', 'its worker died, froze or was cut off. It may be running out of memory.')
  end
  -- While the queue holds anything, an unclaimed message may just be waiting in it.
  if call('LLEN', QUEUE) == 0 then
    for _, index in ipairs(call('ZRANGEBYSCORE', key(id, SENT), '-inf', now)) do
      move(id, index, SENT, DUE, FIRST_IN_LINE)
    end
  end
end

-- A job of another version is left to its own workers. If none shows up, it fails rather than wait for ever.
local function refuse(id, version)
  local wanted = get(id, 'version')
  if call('HEXISTS', SLOTS, wanted) == 1 then return call('HDEL', key(id), 'refused') end
  call('HSETNX', key(id), 'refused', now)
  if now - number(id, 'refused') >= LEASE then
    fail(id, 'The job was submitted with textcomb version ' .. wanted .. ' and the workers run version ' ..
      version .. '. Start a worker of ' .. wanted .. ', or submit the job again with ' .. version .. '.',
      'version')
  end
end

function operations.heartbeat(worker)
  local reply = {unwanted = {}, needs = {}, refused = {}}
  register(worker.id, worker.entry)
  for _, attempt in ipairs(worker.attempts) do
    local place = set_holding(attempt.unit)
    if not place then
      table.insert(reply.unwanted, attempt.token)
    elseif place ~= HELD or holds(attempt) then
      lease(attempt, place)  -- a worker that comes back takes up its unit again, unless another has
    end
  end
  local after_outage = not call('SET', SWEPT .. worker.version, now, 'PX', OUTAGE, 'GET')
  for _, id in ipairs(call('ZRANGE', ACTIVE, 0, -1)) do
    if not is_active(id) then
      call('ZREM', ACTIVE, id)  -- someone deleted its keys by hand
    elseif get(id, 'version') == worker.version then
      if after_outage then extend_leases(id) end
      reply.needs[id] = stage_at(id, get(id, 'position')).needs
      reclaim(id)
    else
      reply.refused[id] = get(id, 'version')
      refuse(id, worker.version)
    end
  end
  reply.messages = dispatch(worker.version)
  return reply
end

function operations.leave(worker)
  forget(worker.id)
  count_slots()
  call('PEXPIRE', SLOTS, WORKERS_TTL)
  return true
end
