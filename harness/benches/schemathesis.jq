# Names the cause of each check that failed in a Schemathesis event log, in our requirements' terms.
# It reads every failure, not only those that the summary shows. The mapping is model-labelled, and
# whatever it does not know counts as a fault.

def accepted:
  if .operation == "POST /search" then
    if .message | test("properties/filter") then "fault: filter.value-types"
    elif .message | test("additional|unexpected") then "allowed: an unknown member is accepted (search.unknown-member)"
    elif .message | test("federation") then "fault: federation.mode-invalid"
    else "fault: search.member-types" end
  elif .operation == "POST /explore" then
    if .message | test("violates `required`|properties/field") then "fault: explore.field-required"
    else "fault: explore.member-types" end
  else "fault: list.size-integer" end;

def cause:
  if .status == 500 then empty # The tracebacks count these.
  elif .code == "ST204" or (.method | IN("GET", "POST") | not) then "allowed: another method does not get 405"
  elif .code == "ST101" and .status == 501 then "allowed: Explore answers 501"
  elif .code == "ST103" and .status == 404 then "allowed: List answers 404"
  elif .code == "ST103" and .status == 422 then "fault: error.status-400"
  elif .code == "ST108" and .status >= 400 then "fault: error.envelope"
  elif .code == "ST108" and (.message | test("^Additional properties")) and .operation == "POST /search" then "fault: search.response-closed"
  elif .code == "ST201" then accepted
  elif .code == "ST202" and (.body | test("extra_forbidden.*@context")) then "fault: search.context-accepted"
  elif .code == "ST202" then "allowed: a refusal of blank text, a size out of range, a made-up token, a filter or no facets"
  else "fault: \(.title) at \(.operation), status \(.status)" end;

.ScenarioFinished.recorder // empty
| .interactions as $exchanges
| .checks // {} | to_entries[]
| $exchanges[.key] as $exchange
| .value[].failure_info.failure // empty
| . + {
    method: $exchange.request.method,
    status: $exchange.response.status_code,
    body: ($exchange.response.content["$base64"] // "" | @base64d)
  }
| cause
