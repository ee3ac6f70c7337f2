-- What a sweep of a store must know (see sweep.py).

local SETTLE = 5000  -- a failover or a restart may take the ledger back this far, to stages that need more
local RECENT = 3600000  -- a job that ended longer ago has no spent blobs worth a listing
local SWEEP_EVERY = 300000  -- if nothing changes: for uploads that were abandoned

-- The jobs that keep their blobs in a store, each with a position to which it will not go back, if it is recent.
local function stored_jobs(version)
  local jobs = {}
  for _, id in ipairs(call('ZRANGE', JOBS, 0, -1)) do
    if get(id, 'store') then
      local age = now - number(id, 'opened')
      if age > SETTLE then set(id, 'settled', get(id, 'position')) end
      local is_recent = get(id, 'version') == version and (is_active(id) or age < RECENT)
      table.insert(jobs, {id, is_recent and get(id, 'settled')})
    end
  end
  return jobs
end

-- True for one caller, when those jobs have changed since the store's last sweep.
function operations.claim_sweep(caller)
  local digest = redis.sha1hex(cjson.encode(stored_jobs(caller.version)))
  if call('HGET', SWEEPS, caller.store) == digest then return false end
  call('HSET', SWEEPS, caller.store, digest)
  if call('PTTL', SWEEPS) < 0 then call('PEXPIRE', SWEEPS, SWEEP_EVERY) end
  return true
end

function operations.stored_needs(caller)
  local needs = {}
  for _, job in ipairs(stored_jobs(caller.version)) do
    if job[2] then needs[job[1]] = needs_at(job[1], job[2]) end
  end
  return needs
end
