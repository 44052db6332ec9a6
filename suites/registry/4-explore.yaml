# A facet has the syntax of a filter key, so a registry may refuse any field. A case therefore
# shows that its field is taken before it holds a refusal against the registry.
format: 1
scenarios:
  - id: explore/request/works
    description: Explore, where it is offered, answers a valid request.
    needs: [explore]
    steps:
      - explore: { query: { text: "${text}" }, resultType: &types { facets: [{ field: type }] } }
        expect: { optional: explore.absent-501 }

  - id: explore/request/two-facets
    description: One request may ask for several facets.
    needs: [explore]
    steps:
      - explore: { query: { text: "${text}" }, resultType: { facets: [{ field: type }, { field: publisher }] } }
        checks:
          - check: each
            at: $.facets
            schema: { minProperties: 1 }
            requirement: explore.facet-per-field
            hint: answer every requested field, with empty `buckets` if need be

  - id: explore/request/no-query
    description: Explore needs no query.
    needs: [explore]
    steps:
      - &supported
        explore: { query: { text: "${text}" }, resultType: *types }
      - explore: { resultType: *types }
        expect: { accepted: explore.query-optional }

  - id: explore/request/empty-query
    description: Explore takes an empty query.
    needs: [explore]
    steps:
      - *supported
      - explore: { query: {}, resultType: *types }
        expect: { accepted: explore.query-optional }

  - id: explore/request/filter-alone
    description: Explore takes a filter without a text.
    needs: [explore]
    steps:
      - explore: { query: { text: "${text}", filter: &cards { type: [application/a2a-agent-card+json] } }, resultType: *types }
      - explore: { query: { filter: *cards }, resultType: *types }
        expect: { accepted: explore.query-optional }

  - id: explore/request/no-result-type
    description: A request without `resultType` is refused.
    needs: [explore]
    steps:
      - explore: { query: { text: "${text}" } }
        expect: { refused: explore.result-type-required }

  - id: explore/request/no-facets
    description: A `resultType` without `facets` is refused.
    needs: [explore]
    steps:
      - explore: { query: { text: "${text}" }, resultType: {} }
        expect: { refused: explore.result-type-required }

  - id: explore/request/no-field
    description: A facet without `field` is refused.
    needs: [explore]
    steps:
      - explore: { query: { text: "${text}" }, resultType: { facets: [{ limit: 5 }] } }
        expect: { refused: explore.field-required }

  - id: explore/request/broken-json
    description: Broken JSON is refused.
    needs: [explore]
    steps:
      - explore: '{"resultType": {"facets": [{"field": "type"}'
        expect: { refused: error.malformed-refused }
      - explore: '{"resultType": {"facets": [{"field": "type"}]}} garbage'
        expect: { refused: error.malformed-refused }

  - id: explore/request/odd-facets
    description: Facets that make no sense do not break the registry.
    needs: [explore]
    steps:
      - explore: { resultType: { facets: [] } }
        expect: &survives { survives: error.no-5xx-on-bad-input }
      - explore: { resultType: { facets: [{ field: "${made-up}.." }] } }
        expect: *survives
      - explore: { resultType: { facets: [{ field: type, limit: -1, minCount: many }] } }
        expect: *survives
      - explore: { resultType: { facets: [type, null] } }
        expect: *survives

  - id: explore/facets/limit
    description: There are no more buckets than `limit`.
    needs: [explore]
    steps:
      - explore: { resultType: { facets: [{ field: "${facet}", limit: 1 }] } }
        checks:
          - check: fits-limit
            requirement: explore.limit
            hint: cut each facet to its own `limit`

  - id: explore/facets/limit-default
    description: Without a limit there are at most 20 buckets.
    needs: [explore]
    steps:
      - explore: { resultType: { facets: [{ field: "${facet}" }] } }
        checks:
          - check: fits-limit
            requirement: explore.limit-default
            hint: the default limit is 20

  - id: explore/facets/min-count
    description: No bucket falls below `minCount`.
    needs: [explore]
    steps:
      - explore: { resultType: { facets: [{ field: "${facet}", limit: 100, minCount: "${above-rarest}" }] } }
        checks:
          - check: fits-min-count
            requirement: explore.min-count
            hint: leave out the buckets whose count is below `minCount`

  - id: explore/facets/other-count
    description: The `otherCount` is the number of entries in the buckets cut off.
    needs: [explore]
    steps:
      - name: full
        explore: { resultType: &all-types { facets: [{ field: type, limit: 100 }] } }
      - explore: { resultType: { facets: [{ field: type, limit: 1 }] } }
        checks:
          - check: other-count
            of: full
            requirement: explore.other-count
            hint: count the entries beyond the limit, not the buckets

  - id: explore/facets/filter-applies
    description: A filter on one type leaves only that type's bucket.
    needs: [explore]
    steps:
      - explore: { query: { filter: { type: ["${bucket}"] } }, resultType: *types }
        checks:
          - check: obeys-filter
            requirement: explore.filter-applies
            hint: filter the entries first, then count them

  - id: explore/counts/whole-registry
    description: Without text or filter, the counts cover every entry that search can show.
    needs: [explore, results]
    steps:
      - &results
        name: results
        search: { query: { text: "${text}" }, pageSize: "${large}" }
        pages: 3
      - explore: { resultType: *all-types }
        checks:
          - check: covers
            of: results
            requirement: explore.whole-registry
            hint: with neither text nor filter, count every entry

  - id: explore/counts/full-set
    description: The counts cover all the matches, not one page of them.
    needs: [explore, results]
    steps:
      - *results
      - explore: { query: { text: "${text}" }, resultType: *all-types }
        checks:
          - check: covers
            of: results
            requirement: explore.count-full-set
            hint: count before paging

  - id: explore/counts/same-cutoff
    description: Explore counts the same entries that search returns.
    needs: [explore, results]
    steps:
      - name: results
        search: { query: { text: "${narrow-text}" }, pageSize: "${large}" }
        pages: 3
      - explore: { query: { text: "${narrow-text}" }, resultType: *all-types }
        checks:
          - check: covers
            of: results
            exactly: true
            requirement: explore.same-cutoff
            hint: use one relevance cut-off for Search and Explore
