format: 1
scenarios:
  - id: search/request/valid
    description: A valid search gets 200.
    steps:
      - search: { query: { text: "${text}" } }
        expect: { accepted: search.endpoint }

  - id: search/request/non-ascii-text
    description: Text in any script is a valid search.
    needs: [search]
    steps:
      - search: { query: { text: "${text} marée 潮汐 прилив 🌊" } }
        expect: { accepted: search.endpoint }

  - id: search/request/charset-parameter
    description: A content type with a charset parameter is still JSON.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" } }
        content-type: application/json; charset=utf-8
        expect: { accepted: search.endpoint }

  - id: search/request/no-match
    description: A text that matches nothing gets 200, not an error.
    needs: [search]
    steps:
      - search: { query: { text: "${made-up}" } }
        expect: { accepted: search.no-match-is-200 }

  - id: search/request/unknown-member
    description: A request member that ARD does not define is ignored or refused.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, "${made-up}": true }
        expect: { status: { requirement: search.unknown-member, any-of: [200, 400, 422] } }

  - id: search/relevance/own-query
    description: One of an entry's own representative queries finds it.
    needs: [search]
    steps:
      - search: { query: { text: "${own-query}" }, pageSize: "${large}" }
        pages: 2
        checks:
          - check: found-by
            texts: "${own-queries}"
            identifier: "${own-identifier}"
            requirement: search.finds-own-query
            hint: index `representativeQueries`; they are what an entry is meant to be found by

  - id: search/context/inline
    description: A query may carry an inline context.
    editions: {from: "0.91"}
    needs: [search]
    steps:
      - search:
          query: { "@context": { sea: "https://sea.example/ns#" }, text: "${text}" }
        expect: { accepted: search.context-accepted }

  - id: search/context/core-keys-still-work
    description: A context that only adds a prefix leaves the core filter keys as they were.
    editions: {from: "0.91"}
    terms: [type]
    needs: [term-works]
    steps:
      - name: without
        search: { query: { text: "${text}", filter: { type: ["${value}"] } }, pageSize: "${large}" }
      - search:
          query: { "@context": { sea: "https://sea.example/ns#" }, text: "${text}", filter: { type: ["${value}"] } }
          pageSize: "${large}"
        expect: { accepted: search.context-accepted }
        checks:
          - check: same
            of: without
            requirement: jsonld.base-applied
            hint: apply the query's context on top of the base context, not in its place
