-- What a worker's processes do with one unit. An attempt is named by a random token.

local function holds(attempt)
  return set_holding(attempt.unit) == HELD and
    holder_of(attempt.unit.job, attempt.unit.index).token == attempt.token
end

-- False if the unit is finished or held by another: its message came twice, or late.
function operations.claim(attempt)
  local id, place = attempt.unit.job, set_holding(attempt.unit)
  if not place or get(id, 'version') ~= attempt.version then return false end
  if place == HELD then return holds(attempt) end
  move(id, attempt.unit.index, place, HELD, now + LEASE)
  call('HSET', key(id, HOLDERS), attempt.unit.index,
    cjson.encode({token = attempt.token, worker = attempt.worker}))
  if get(id, 'state') == 'queued' then set(id, 'state', 'running', 'opened', now) end
  call('HSETNX', key(id), 'started', now)
  return true
end

-- The first commit of a unit wins, whoever holds the lease: all attempts compute the same blobs.
function operations.commit(attempt)
  local unit, id, place = attempt.unit, attempt.unit.job, set_holding(attempt.unit)
  local accepted = place ~= nil and is_whole(attempt.draft)
  if accepted then
    move(id, unit.index, place)
    call('SREM', UNFINISHED, id .. '/' .. unit.index)
    promote(id, attempt.draft)
    set_labels(id, attempt.plans)
    call('ZINCRBY', ACTIVE, attempt.milliseconds, id)
    call('HINCRBY', key(id), 'work:' .. unit.position, attempt.milliseconds)
    local longest = 'longest:' .. unit.position
    set(id, longest, math.max(number(id, longest), attempt.milliseconds))
    if call('HINCRBY', key(id), 'done', 1) == number(id, 'units:' .. stage_at(id, unit.position).name) then
      add_stage_time(id)
      open_stage(id, unit.position + 1)
    end
  elseif holds(attempt) then
    count_failure(id, unit.index, 'lost', 'Redis dropped its output before the commit.')
  end
  return {accepted = accepted, messages = dispatch(attempt.version)}
end

-- `kind` is 'failed' or 'lost', which count towards their limits, or 'input' or 'broker', which end the job.
function operations.abandon(attempt)
  if holds(attempt) then
    if ATTEMPT_LIMIT[attempt.kind] then
      count_failure(attempt.unit.job, attempt.unit.index, attempt.kind, attempt.reason)
    else
      fail(attempt.unit.job, attempt.reason, attempt.kind)
    end
  end
  return dispatch(attempt.version)
end
