# Results are whole catalog entries, as ADR-0013 proposes (jdamick/ard-spec, commit 7861d8e).
#
# `each` is inconclusive where it finds nothing to check, so an empty registry passes no case.
format: 1
scenarios:
  - id: whole-results/search/type
    description: Every search result has an identifier and a type.
    needs: [results]
    steps:
      - search: &search { query: { text: "${text}" }, pageSize: "${large}" }
        pages: 3
        checks:
          - check: each
            at: $.results[*]
            schema: &typed
              type: object
              required: [identifier, type]
              properties: { identifier: { type: string }, type: { type: string } }
            requirement: results.search-whole
            hint: return each entry's `identifier` and `type`

  - id: whole-results/search/artifact
    description: Every search result has exactly one of `url` and `data`.
    needs: [results]
    steps:
      - search: *search
        pages: 3
        checks:
          - check: each
            at: $.results[*]
            schema: &located
              properties: { url: { type: string } }
              oneOf: [{ required: [url] }, { required: [data] }]
            requirement: results.search-whole
            hint: return each entry's `url`, or else its `data`

  - id: whole-results/list/type
    description: Every List item has an identifier and a type.
    needs: [list]
    steps:
      - list: &list { pageSize: "${large}" }
        pages: 3
        checks:
          - check: each
            at: $.items[*]
            schema: *typed
            requirement: results.list-whole
            hint: list each entry's `identifier` and `type`

  - id: whole-results/list/artifact
    description: Every List item has exactly one of `url` and `data`.
    needs: [list]
    steps:
      - list: *list
        pages: 3
        checks:
          - check: each
            at: $.items[*]
            schema: *located
            requirement: results.list-whole
            hint: list each entry's `url`, or else its `data`

  - id: whole-results/list/no-score
    description: No List item has `score` or `source`.
    needs: [list]
    steps:
      - list: *list
        pages: 3
        checks:
          - check: each
            at: $.items[*]
            schema: { type: object }
            given: true
            requirement: results.list-plain
            hint: List showed no items to look at
          - check: at-most
            at: $.items[*]['score','source']
            max: 0
            requirement: results.list-plain
            hint: only a search result has `score` and `source`
