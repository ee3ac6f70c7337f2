-- What clients do. Each operation is safe to repeat.

-- Queue a job with the priority of the one that has had the least work, and wake a worker to send its units.
local function activate(id)
  set(id, 'state', 'queued')
  call('ZADD', ACTIVE, call('ZRANGE', ACTIVE, 0, 0, 'WITHSCORES')[2] or 0, id)
  call('LPUSH', WAKE, id)
  call('PEXPIRE', WAKE, 1000)
end

local function describe(job)
  for field, value in pairs(job.record) do set(job.id, field, value) end
  set_labels(job.id, job.plans)
  promote(job.id, job.draft)
end

function operations.submit(job)
  if get(job.id, 'state') then return true end
  if not is_whole(job.draft) then return false end
  describe(job)
  set(job.id, 'submitted', now)
  call('ZADD', JOBS, now, job.id)
  activate(job.id)
  open_stage(job.id, 0)
  return true
end

function operations.cancel(job)
  if is_active(job.id) then finish(job.id, 'cancelled') end
  return get(job.id, 'state')
end

function operations.retry(job)
  local state = get(job.id, 'state')
  if state == 'failed' or state == 'cancelled' then
    call('DEL', key(job.id, ENDED), key(job.id, FAILURES))
    call('HDEL', key(job.id), 'error', 'cause', 'finished', 'expires', 'refused')
    for _, name in ipairs(keys_of(job.id)) do call('PERSIST', name) end
    for _, index in ipairs(call('ZRANGE', key(job.id, DUE), 0, -1)) do
      call('SADD', UNFINISHED, job.id .. '/' .. index)
    end
    activate(job.id)
  end
  return get(job.id, 'state')
end

function operations.delete(job)
  local state = operations.cancel(job)
  if get(job.id, 'store') then call('DEL', SWEEPS) end  -- so that a worker sweeps soon
  for _, name in ipairs(keys_of(job.id)) do call('UNLINK', name) end
  call('ZREM', JOBS, job.id)
  return state
end

function operations.shorten(job)
  if get(job.id, 'expires') then expire_at(job.id, math.min(number(job.id, 'expires'), now + job.keep)) end
  return true
end

-- The ids of the jobs that have not expired, oldest first.
function operations.list()
  for _, id in ipairs(call('ZRANGE', JOBS, 0, -1)) do
    if not get(id, 'state') then call('ZREM', JOBS, id) end
  end
  return call('ZRANGE', JOBS, 0, -1)
end

function operations.results(job)
  local wanted, manifests = as_set(cjson.decode(get(job.id, 'results') or '[]')), {}
  for _, name in ipairs(call('HKEYS', key(job.id, BLOBS))) do
    if wanted[family_of(name)] then manifests[name] = call('HGET', key(job.id, BLOBS), name) end
  end
  return {done = get(job.id, 'state') == 'done', manifests = manifests}
end

function operations.workers()
  local entries = {}
  for _, worker in ipairs(call('ZRANGEBYSCORE', SEEN, now, '+inf')) do
    table.insert(entries, call('HGET', WORKERS, worker) or nil)
  end
  return {entries = entries, now = now}
end
