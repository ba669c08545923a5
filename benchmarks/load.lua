-- Sends in turn the requests in a file, each stored after a line with its length.
local requests, sent, threads = {}, 0, {}
refused, matched = 0, 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  local file = assert(io.open(args[1], "rb"))
  for length in file:lines() do
    table.insert(requests, file:read(tonumber(length)))
  end
  expected = args[2]
end

function request()
  sent = sent % #requests + 1
  return requests[sent]
end

function response(status, headers, body)
  if status < 200 or status > 299 then refused = refused + 1 end
  if body:find(expected, 1, true) then matched = matched + 1 end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"answered": %d, "seconds": %f, "p99_ms": %f, "matched": %d, "refused": %d, "broken": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1e3,
    threads[1]:get("matched"), threads[1]:get("refused"),
    errors.connect + errors.read + errors.write + errors.timeout))
end
