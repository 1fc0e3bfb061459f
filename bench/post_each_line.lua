-- Has wrk post the lines of the file named after "--", one after the other and over again.
local requests, sent = {}, 0

function init(arguments)
  for line in io.lines(arguments[1]) do
    table.insert(requests, wrk.format("POST", nil, {["Content-Type"] = "application/json"}, line))
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
