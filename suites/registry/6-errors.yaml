# A raw body is sent as written, so each one says `"federation": "none"` where it can.
format: 1
scenarios:
  - id: error/malformed/cut-short
    description: JSON that stops halfway is refused.
    needs: [search]
    steps:
      - search: '{"federation": "none", "query": {"text": "tools'
        expect: { refused: error.malformed-refused }

  - id: error/malformed/not-json
    description: A body that is not JSON is refused.
    needs: [search]
    steps:
      - search: 'federation=none&text=tools'
        expect: { refused: error.malformed-refused }

  - id: error/malformed/empty-body
    description: An empty body is refused.
    needs: [search]
    steps:
      - search: ''
        expect: { refused: error.malformed-refused }

  - id: error/malformed/trailing-text
    description: Text after the JSON is refused.
    needs: [search]
    steps:
      - search: '{"federation": "none", "query": {"text": "tools"}} garbage'
        expect: { refused: error.malformed-refused }

  - id: error/malformed/second-value
    description: A second JSON value after the first is refused.
    needs: [search]
    steps:
      - search: '{"federation": "none", "query": {"text": "tools"}}{}'
        expect: { refused: error.malformed-refused }

  - id: error/malformed/trailing-comma
    description: A trailing comma is refused.
    needs: [search]
    steps:
      - search: '{"federation": "none", "query": {"text": "tools"},}'
        expect: { refused: error.malformed-refused }

  - id: error/malformed/single-quotes
    description: A string in single quotes is refused.
    needs: [search]
    steps:
      - search: '{"federation": "none", "query": {"text": ''tools''}}'
        expect: { refused: error.malformed-refused }

  - id: error/malformed/comment
    description: A comment is refused.
    needs: [search]
    steps:
      - search: '{"federation": "none", /* a comment */ "query": {"text": "tools"}}'
        expect: { refused: error.malformed-refused }

  - id: error/missing/query-in-capitals
    description: Members are named in one letter case, so `QUERY` and `Text` are not ARD's.
    needs: [search]
    steps:
      - search: { QUERY: { TEXT: "${text}" } }
        expect: { refused: search.query-required }
      - search: { query: { Text: "${text}" } }
        expect: { refused: search.text-required }

  - id: error/missing/query
    description: A body without `query` is refused.
    needs: [search]
    steps:
      - search: { pageSize: 5 }
        expect: { refused: search.query-required }

  - id: error/missing/query-but-text-at-root
    description: A `text` at the root does not stand in for `query`.
    needs: [search]
    steps:
      - search: { text: "${text}" }
        expect: { refused: search.query-required }

  - id: error/missing/text
    description: A query without `text` is refused.
    needs: [search]
    steps:
      - search: { query: {} }
        expect: { refused: search.text-required }

  - id: error/missing/text-beside-filter
    description: A filter does not stand in for `text`.
    needs: [search]
    steps:
      - search: { query: { filter: { type: [application/a2a-agent-card+json] } } }
        expect: { refused: search.text-required }

  - id: error/type/body-array
    description: An array for a body is refused.
    needs: [search]
    steps:
      - search: '[]'
        expect: { refused: search.member-types }

  - id: error/type/query-string
    description: A string for `query` is refused.
    needs: [search]
    steps:
      - search: { query: "${text}" }
        expect: { refused: search.member-types }

  - id: error/type/text-number
    description: A number for `text` is refused.
    needs: [search]
    steps:
      - search: { query: { text: 5 } }
        expect: { refused: search.member-types }

  - id: error/type/filter-string
    description: A string for `filter` is refused.
    needs: [search]
    steps:
      - search: { query: { text: "${text}", filter: x } }
        expect: { refused: search.member-types }

  - id: error/type/page-size-string
    description: A word for `pageSize` is refused.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, pageSize: many }
        expect: { refused: search.member-types }

  - id: error/type/page-token-number
    description: A number for `pageToken` is refused.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, pageToken: 5 }
        expect: { refused: search.member-types }

  - id: error/type/filter-value
    description: A filter value that is neither a string nor an array of strings is refused.
    needs: [search]
    steps:
      - search: { query: { text: "${text}", filter: { type: { is: x } } } }
        expect: { refused: filter.value-types }
      - search: { query: { text: "${text}", filter: { type: [5] } } }
        expect: { refused: filter.value-types }

  - id: error/odd/blank-text
    description: Blank text does not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "" } }
        expect: { survives: error.no-5xx-on-bad-input }
      - search: { query: { text: "  " } }
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/long-text
    description: A text of 20,000 characters does not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "${long}" } }
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/punctuation
    description: The punctuation of query languages does not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "it's \"( [ * ? % \\ AND" } }
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/control-characters
    description: Control characters do not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "a\0b\e" } }
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/lone-surrogate
    description: A lone surrogate escape does not break the registry.
    needs: [search]
    steps:
      - search: '{"federation": "none", "query": {"text": "tools \ud800"}}'
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/invalid-utf-8
    description: Bytes that are not UTF-8 do not break the registry.
    needs: [search]
    steps:
      - search: a search whose text is the bytes FF FE
        base64: eyJmZWRlcmF0aW9uIjoibm9uZSIsInF1ZXJ5Ijp7InRleHQiOiL//iJ9fQ==
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/page-size-below-one
    description: A page size of zero or less does not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, pageSize: 0 }
        expect: { survives: error.no-5xx-on-bad-input }
      - search: { query: { text: "${text}" }, pageSize: -1 }
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/page-size-fraction
    description: A fractional page size does not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, pageSize: 1.5 }
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/page-size-huge
    description: A page size beyond any number type does not break the registry.
    needs: [search]
    steps:
      - search: '{"federation": "none", "query": {"text": "tools"}, "pageSize": 1e999}'
        expect: { survives: error.no-5xx-on-bad-input }
      - search: '{"federation": "none", "query": {"text": "tools"}, "pageSize": 99999999999999999999}'
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/null-members
    description: Nulls in place of members do not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "${text}", filter: null }, pageSize: null, pageToken: null }
        expect: { survives: error.no-5xx-on-bad-input }
      - search: { query: null }
        expect: { survives: error.no-5xx-on-bad-input }
      - search: 'null'
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/filter-shapes
    description: Empty filter keys and values do not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "${text}", filter: { type: [] } } }
        expect: { survives: error.no-5xx-on-bad-input }
      - search: { query: { text: "${text}", filter: { "": [x], "..": [""] } } }
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/context
    description: A context that cannot be processed does not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "${text}", "@context": { a: "b:x", b: "a:x", "@vocab": 5 }, filter: { "a:y": [x] } } }
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/deep-nesting
    description: Arrays nested 300 deep do not break the registry.
    needs: [search]
    steps:
      - search: '{"federation": "none", "query": {"text": "tools", "filter": {"tags": ${deep}}}}'
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/odd/content-type
    description: A JSON body labelled as plain text does not break the registry.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" } }
        content-type: text/plain
        expect: { survives: error.no-5xx-on-bad-input }

  - id: error/status/no-credentials
    description: A registry that needs credentials answers 401 without them.
    needs: [search, credentials]
    steps:
      - search: { query: { text: "${text}" } }
        anonymous: true
        expect: { status: { requirement: error.code-401, any-of: [401], skip-on: [200] } }

  - id: error/status/unknown-path
    description: A path that ARD does not define gets 404.
    needs: [search]
    steps:
      - get: "/${made-up}"
        expect: { status: { requirement: error.code-404, any-of: [404], skip-on: [200, 401, 403, 405, 501] } }
