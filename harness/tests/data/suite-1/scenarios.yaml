format: 1
scenarios:
  - id: mine/search/three-results
    description: Three results are enough.
    needs: [results]
    steps:
      - search: { query: { text: "${text}" }, pageSize: 3 }
        expect: { accepted: search.endpoint }
        checks:
          - { check: at-most, at: "$.results[*]", max: 3, requirement: paging.size-honoured }
