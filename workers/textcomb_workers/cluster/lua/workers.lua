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

local function queue_of(worker)
  return worker and QUEUE .. ':' .. worker or QUEUE
end

local function forget(worker)
  local entry = call('HGET', WORKERS, worker)
  if entry then call('DEL', queue_of(cjson.decode(entry).name)) end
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
  for _, index in ipairs(call('ZRANGEBYSCORE', key(id, SENT), '-inf', now)) do
    -- While its queue holds anything, an unclaimed message may just be waiting in it.
    if call('LLEN', queue_of(untried_worker(id, index))) == 0 then move(id, index, SENT, DUE, FIRST_IN_LINE) end
  end
end

-- A job of another version is left to its own workers. Returns whether none has shown up for a while.
local function is_orphan(id)
  if call('HEXISTS', SLOTS, get(id, 'version')) == 1 then
    call('HDEL', key(id), 'refused')
    return false
  end
  call('HSETNX', key(id), 'refused', now)
  return now - number(id, 'refused') >= LEASE
end

-- An orphan that no worker can take over fails, rather than wait for ever.
function operations.refuse(job)
  local wanted = get(job.id, 'version')
  if is_active(job.id) and is_orphan(job.id) then
    local message = 'The job was submitted with textcomb version %s and the workers run version %s. ' ..
      'Start a worker of %s, or submit the job again with %s.'
    fail(job.id, message:format(wanted, job.version, wanted, job.version), 'version')
  end
  return true
end

-- Start an orphan again from its input. Its new stages are numbered after the old ones, so that no attempt of a
-- worker that was only frozen can be taken for one of them.
function operations.restart(job)
  local id = job.id
  if not is_active(id) or get(id, 'position') ~= job.position then return false end
  stop_units(id)
  call('DEL', key(id, DUE), key(id, LABELS))
  call('HDEL', key(id), 'refused', 'settled')
  keep_only(id, job.families)
  describe(job)
  set(id, 'state', 'queued')
  open_stage(id, job.record.first)
  return true
end

function operations.heartbeat(worker)
  local reply = {unwanted = {}, needs = {}, orphans = {}}
  register(worker.id, worker.entry)
  for _, attempt in ipairs(worker.attempts) do
    if not set_holding(attempt.unit) then
      table.insert(reply.unwanted, attempt.token)
    elseif holds(attempt) then
      call('ZADD', key(attempt.unit.job, HELD), now + LEASE, attempt.unit.index)
    end
  end
  local after_outage = not call('SET', BEATING .. worker.version, now, 'PX', OUTAGE, 'GET')
  for _, id in ipairs(call('ZRANGE', ACTIVE, 0, -1)) do
    if not is_active(id) then
      call('ZREM', ACTIVE, id)  -- someone deleted its keys by hand
    elseif get(id, 'version') == worker.version then
      if after_outage then extend_leases(id) end
      reply.needs[id] = stage_at(id, get(id, 'position')).needs
      reclaim(id)
    elseif is_orphan(id) then
      reply.orphans[id] = get(id, 'version')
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
