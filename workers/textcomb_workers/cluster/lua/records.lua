-- The steps that the ledger's operations share. The constants of keys.py and the files of this folder join into
-- one script, called with an operation's name and its arguments as JSON. Times are milliseconds on Redis's clock.
--
-- A job is a hash. Each unfinished unit of its open stage is in exactly one of three sorted sets:
--   due   waits for a free slot      score: its turn
--   sent  is a Celery message        score: when to give the message up
--   held  is leased to an attempt    score: when the lease ends

local JOB_KEYS = {DUE, SENT, HELD, HOLDERS, FAILURES, LABELS, BLOBS, PACKS, ENDED}

local LEASE = 6000  -- six heartbeats, so that a busy machine may miss a few
local CLAIM_WITHIN = 3000
local ATTEMPT_LIMIT = {failed = 3, lost = 12}  -- a lost worker says less about a unit than an error does
local FIRST_IN_LINE = -1

local call = redis.call
local operations = {}

local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- A full Redis stops a script only at its first write, and never for a deletion. So the ledger keeps working
-- when there is no room for blobs, and can say so. (It would refuse a transaction, even one that only reads.)
call('DEL', PROBE)

local function key(id, suffix)
  return JOB .. id .. (suffix or '')
end

local function get(id, field)
  return call('HGET', key(id), field)
end

local function number(id, field)
  return tonumber(get(id, field)) or 0
end

local function set(id, ...)
  call('HSET', key(id), ...)
end

local function is_active(id)
  local state = get(id, 'state')
  return state == 'queued' or state == 'running'
end

local function stage_at(id, position)
  local stage = get(id, 'stage:' .. position)
  return stage and cjson.decode(stage)
end

-- The blob families that a job keeps from this position on.
local function needs_at(id, position)
  local stage = stage_at(id, position)
  return stage and stage.needs or cjson.decode(get(id, 'results'))
end

local function label(id, stage, index)
  return call('HGET', key(id, LABELS), stage.name .. '/' .. index)
end

local function keys_of(id)
  local keys = call('SMEMBERS', key(id, PACKS))
  table.insert(keys, key(id))
  for _, suffix in ipairs(JOB_KEYS) do table.insert(keys, key(id, suffix)) end
  return keys
end

-- Which set holds a unit; nil if it is finished, or its stage is not open.
local function set_holding(unit)
  if is_active(unit.job) and number(unit.job, 'position') == unit.position then
    for _, place in ipairs({DUE, SENT, HELD}) do
      if call('ZSCORE', key(unit.job, place), unit.index) then return place end
    end
  end
end

local function move(id, index, from, to, score)
  call('ZREM', key(id, from), index)
  call('HDEL', key(id, HOLDERS), index)
  if to then call('ZADD', key(id, to), score, index) end
end

local function set_labels(id, plans)
  for stage, labels in pairs(plans) do
    set(id, 'units:' .. stage, #labels)
    for place, text in ipairs(labels) do call('HSET', key(id, LABELS), stage .. '/' .. place - 1, text) end
  end
end

local function is_whole(draft)
  for pack, parts in pairs(draft.parts) do
    if call('HLEN', pack) ~= parts then return false end
  end
  return true
end

local function promote(id, draft)
  for pack in pairs(draft.parts) do
    call('PERSIST', pack)
    call('SADD', key(id, PACKS), pack)
  end
  for name, manifest in pairs(draft.manifests) do call('HSET', key(id, BLOBS), name, manifest) end
end

local function as_set(items)
  local members = {}
  for _, item in ipairs(items) do members[item] = true end
  return members
end

local function family_of(name)
  return name:match('^[^/]*')
end

-- Delete every blob whose family is not among these.
local function keep_only(id, families)
  local kept = as_set(families)
  for _, pack in ipairs(call('SMEMBERS', key(id, PACKS))) do
    if not kept[pack:match('[^:]*$')] then  -- a pack's key ends with its family
      call('UNLINK', pack)
      call('SREM', key(id, PACKS), pack)
    end
  end
  for _, name in ipairs(call('HKEYS', key(id, BLOBS))) do
    if not kept[family_of(name)] then call('HDEL', key(id, BLOBS), name) end
  end
end

local function expire_at(id, time)
  set(id, 'expires', time)
  for _, name in ipairs(keys_of(id)) do call('PEXPIREAT', name, time) end
end

-- Add the time since the open stage began, or was resumed, to its total.
local function add_stage_time(id)
  if get(id, 'state') == 'running' then
    call('HINCRBY', key(id), 'wall:' .. get(id, 'position'), now - number(id, 'opened'))
  end
  set(id, 'opened', now)
end

-- Take back a job's messages and leases. Its unfinished units stay due, for `retry`.
local function stop_units(id)
  add_stage_time(id)
  for _, place in ipairs({SENT, HELD}) do
    for _, index in ipairs(call('ZRANGE', key(id, place), 0, -1)) do move(id, index, place, DUE, index) end
  end
  for _, index in ipairs(call('ZRANGE', key(id, DUE), 0, -1)) do
    call('SREM', UNFINISHED, id .. '/' .. index)
  end
end

local function finish(id, state)
  stop_units(id)
  set(id, 'state', state, 'finished', now)
  call('ZREM', ACTIVE, id)
  call('XADD', key(id, ENDED), '*', 'state', state)
  expire_at(id, now + number(id, 'keep'))
end

local function fail(id, message, cause)
  set(id, 'error', message, 'cause', cause)
  finish(id, 'failed')
end

-- Open the first stage from this position on that has units, or end the job.
local function open_stage(id, position)
  local stage = stage_at(id, position)
  while stage and number(id, 'units:' .. stage.name) == 0 do
    position = position + 1
    stage = stage_at(id, position)
  end
  set(id, 'position', position, 'done', 0)
  call('DEL', key(id, FAILURES))
  keep_only(id, needs_at(id, position))
  if not stage then return finish(id, 'done') end
  for index = 0, number(id, 'units:' .. stage.name) - 1 do
    call('ZADD', key(id, DUE), index, index)
    call('SADD', UNFINISHED, id .. '/' .. index)
  end
end

local function holder_of(id, index)
  return cjson.decode(call('HGET', key(id, HOLDERS), index) or '{}')
end

-- The worker to send a unit to: none in particular, unless it has failed on a live one and not on them all.
-- So a machine that is short of memory or disk costs a job some attempts, and does not fail it.
local function untried_worker(id, index)
  local failures = call('HGET', key(id, FAILURES), index)
  if not failures then return end
  local tried, live, untried = cjson.decode(failures).workers, 0, {}
  for _, entry in ipairs(call('HVALS', WORKERS)) do
    local worker = cjson.decode(entry)
    if worker.slots > 0 and worker.version == get(id, 'version') then
      live = live + 1
      if not tried[worker.name] then table.insert(untried, worker.name) end
    end
  end
  table.sort(untried)
  if 0 < #untried and #untried < live then return untried[index % #untried + 1] end
end

-- An attempt ended without a commit. Its unit goes first in line, unless that has happened too often.
local function count_failure(id, index, kind, reason)
  local worker = holder_of(id, index).worker
  local failures = cjson.decode(call('HGET', key(id, FAILURES), index) or '{"workers": {}}')
  failures[kind], failures.workers[worker] = (failures[kind] or 0) + 1, true
  call('HSET', key(id, FAILURES), index, cjson.encode(failures))
  call('HINCRBY', key(id), 'reruns', 1)
  move(id, index, HELD, DUE, FIRST_IN_LINE)
  if failures[kind] >= ATTEMPT_LIMIT[untried_worker(id, index) and 'lost' or kind] then
    local stage = stage_at(id, get(id, 'position'))
    fail(id, string.format('The unit %s (%s) %s %d times: %s. Its last attempt was on %s.', stage.name,
      label(id, stage, index), kind == 'lost' and 'was lost' or 'failed', failures[kind],
      (reason:gsub('%.$', '')), worker), 'unit')
  end
end

-- Of the jobs with a unit due, the one that holds the fewest slots; among equals, the one that has had the
-- least time (`jobs` come in that order). So a small job overtakes a huge one, and neither starves.
local function next_served(jobs)
  local best
  for _, job in ipairs(jobs) do
    if job.due > 0 and (not best or job.busy < best.busy) then best = job end
  end
  return best
end

-- The units that the caller must send now: one for each free slot. As Celery's queue never holds a backlog,
-- the order of work is decided here, at the last moment.
local function dispatch(version)
  local free, jobs, messages = tonumber(call('HGET', SLOTS, version)) or 0, {}, {}
  for _, id in ipairs(call('ZRANGE', ACTIVE, 0, -1)) do
    if get(id, 'version') == version then
      local busy = call('ZCARD', key(id, SENT)) + call('ZCARD', key(id, HELD))
      table.insert(jobs, {id = id, busy = busy, due = call('ZCARD', key(id, DUE))})
      free = free - busy
    end
  end
  for _ = 1, free do
    local job = next_served(jobs)
    if not job then break end
    local index, position = call('ZRANGE', key(job.id, DUE), 0, 0)[1], number(job.id, 'position')
    local stage = stage_at(job.id, position)
    move(job.id, index, DUE, SENT, now + CLAIM_WITHIN)
    job.busy, job.due = job.busy + 1, job.due - 1
    table.insert(messages, {
      unit = {job = job.id, position = position, index = tonumber(index)},
      stage = stage.name,
      label = label(job.id, stage, index),
      worker = untried_worker(job.id, index),
    })
  end
  return messages
end
