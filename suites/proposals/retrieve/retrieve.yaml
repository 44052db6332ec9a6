# GET /agents/{identifier}, as pull request 74 of ard-spec proposes it (commit 04afa6c, section 5.3.4).
#
# A registry without the endpoint answers 404 to everything, which is right for some of these
# requests. So each scenario first retrieves an entry that a search has shown.
format: 1
scenarios:
  - id: retrieve/found/whole-entry
    description: An identifier that a search returned gives that entry, whole.
    needs: [results]
    steps:
      - get: &held "/agents/${identifier|encoded}"
        expect: &found { accepted: retrieve.endpoint }
        checks:
          - check: each
            at: $
            schema: { type: object, required: [identifier], properties: { identifier: { const: "${identifier}" } } }
            requirement: retrieve.endpoint
            hint: answer with the entry itself, with nothing round it
          - check: each
            at: $
            schema:
              required: [displayName, type]
              properties: { displayName: { type: string }, type: { type: string } }
              oneOf: [{ required: [url] }, { required: [data] }]
            requirement: retrieve.endpoint
            hint: a whole entry has `displayName`, `type`, and one of `url` and `data`
          - check: at-most
            at: $['score','source']
            max: 0
            requirement: retrieve.endpoint
            hint: only a search result has `score` and `source`

  - id: retrieve/encoding/twice
    description: An identifier that was encoded twice is not found.
    needs: [results]
    steps:
      - &control { get: *held, expect: *found }
      - get: "/agents/${identifier|encoded|encoded}"
        # Which refusal is due is the business of retrieve/invalid.
        expect:
          status:
            requirement: retrieve.decode-once
            any-of: [400, 404, 422]
            hint: decode the segment once; your web framework may have done it already

  - id: retrieve/invalid/not-an-identifier
    description: A word that is no identifier gets 400 and INVALID_ARGUMENT.
    needs: [results]
    steps:
      - *control
      - get: "/agents/${made-up}"
        expect: &invalid
          status:
            requirement: retrieve.invalid-400
            any-of: [400]
            hint: hold the decoded segment against the identifier grammar before you look it up
        checks: &invalid-code
          - check: each
            at: $
            schema: { type: object, required: [errorCode], properties: { errorCode: { const: INVALID_ARGUMENT } } }
            requirement: retrieve.invalid-400
            hint: answer with the errorCode INVALID_ARGUMENT

  - id: retrieve/invalid/broken-escape
    description: A percent sign without two hex digits gets 400 and INVALID_ARGUMENT.
    needs: [results]
    steps:
      - *control
      - { get: "/agents/${identifier|encoded}%ZZ", expect: *invalid, checks: *invalid-code }

  - id: retrieve/invalid/not-utf-8
    description: An escape that is not UTF-8 gets 400 and INVALID_ARGUMENT.
    needs: [results]
    steps:
      - *control
      - { get: "/agents/${identifier|encoded}%FF", expect: *invalid, checks: *invalid-code }

  - id: retrieve/missing/unknown
    description: A valid identifier that no entry has gets 404 and NOT_FOUND.
    needs: [results]
    steps:
      - *control
      - get: &unknown "/agents/urn%3Aair%3Anowhere.example%3A${made-up}"
        expect: &missing
          status:
            requirement: retrieve.exact-404
            any-of: [404]
            hint: answer 404 unless an entry has exactly this identifier, letter case included
        checks: &missing-code
          - check: each
            at: $
            schema: { type: object, required: [errorCode], properties: { errorCode: { const: NOT_FOUND } } }
            requirement: retrieve.exact-404
            hint: answer with the errorCode NOT_FOUND

  - id: retrieve/missing/other-case
    description: A held identifier with its name in the other letter case gets 404 and NOT_FOUND.
    needs: [results]
    steps:
      - *control
      - { get: "/agents/${identifier-recased|encoded}", expect: *missing, checks: *missing-code }

  - id: retrieve/caching/found
    description: An entry comes with its freshness and a validator.
    needs: [results]
    steps:
      - get: *held
        expect: *found
        checks:
          - check: header
            names: [cache-control]
            pattern: (?i)max-?age=|no-cache|no-store
            requirement: retrieve.caching
            hint: "say how long the entry stays fresh, as in `Cache-Control: max-age=60`"
          - check: header
            names: [etag, last-modified]
            requirement: retrieve.caching
            hint: send a validator, so that a client can ask whether the entry has changed

  - id: retrieve/caching/missing
    description: A miss has to be revalidated, or is fresh for a short time, which we take as an hour at most.
    needs: [results]
    steps:
      - *control
      - get: *unknown
        expect: *missing
        checks:
          # No pattern can tell how far off an Expires date is, so any is taken.
          - check: header
            names: [cache-control, expires]
            pattern: (?i)no-cache|no-store|max-?age="?(\d{1,3}|[12]\d{3}|3[0-5]\d\d|3600)(\D|$)|^[^=]*must-revalidate[^=]*$|GMT$|^0$
            requirement: retrieve.caching
            hint: "send `Cache-Control: no-cache`, so that a new entry shows at once"
