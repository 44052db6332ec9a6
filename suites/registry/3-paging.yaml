format: 1
scenarios:
  - id: search/paging/size-one
    description: A page size of 1 is taken and kept to.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, pageSize: 1 }
        expect: { accepted: paging.size-range-accepted }
        checks:
          - check: fits-page
            requirement: paging.size-honoured
            hint: cut the results to `pageSize`, which stands at the root of the request

  - id: search/paging/size-hundred
    description: A page size of 100 is taken.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, pageSize: 100 }
        expect: { accepted: paging.size-range-accepted }

  - id: search/paging/size-default
    description: Without a page size there are at most 10 results.
    needs: [results]
    steps:
      - search: { query: { text: "${text}" } }
        checks:
          - check: fits-page
            requirement: paging.size-default
            hint: the default page size is 10

  - id: search/paging/size-over-maximum
    description: A page size over 100 is refused or clamped.
    needs: [results]
    steps:
      - search: { query: { text: "${text}" }, pageSize: 1000 }
        expect: { survives: error.no-5xx-on-bad-input }
        checks:
          - check: fits-page
            when-refused: true
            requirement: paging.size-max
            hint: clamp the page size to 100, or refuse it with 400

  - id: search/paging/token-when-more
    description: A page that leaves matches out carries a token.
    needs: [results]
    steps:
      - search: { query: { text: "${text}" }, pageSize: 1 }
        checks:
          - check: has-token
            requirement: paging.token-when-more
            hint: without `pageToken`, a client takes the page to be the last

  - id: search/paging/token-advances
    description: The same request with the token gets the next page.
    needs: [pages]
    steps:
      - search: { query: { text: "${text}" }, pageSize: 1 }
        pages: 3
        checks:
          - check: advances
            requirement: paging.token-advances
            hint: read `pageToken` from the root of the request, and go on from where it points

  - id: search/paging/pages-add-up
    description: Small pages hold each result of a large one once, in falling order, and then end.
    needs: [pages]
    steps:
      - name: large
        search: { query: { text: "${text}" }, pageSize: "${large}" }
        pages: 3
      - search: { query: { text: "${text}" }, pageSize: "${third}" }
        pages: 8
        checks:
          - check: no-repeats
            requirement: paging.no-repeat-or-gap
            hint: give results with equal scores a fixed order, and start each page just after the last
          - check: same
            of: large
            requirement: paging.no-repeat-or-gap
            hint: give results with equal scores a fixed order, and start each page just after the last
          - check: ends
            requirement: paging.ends
            hint: leave `pageToken` out of the last page
          - check: ranked-across-pages
            requirement: search.ranked
            hint: rank all the matches first, then cut them into pages

  - id: search/paging/filter-kept
    description: Later pages obey the filter too.
    terms: [type]
    needs: [pages, term-works]
    steps:
      - search: { query: { text: "${text}", filter: { type: ["${value}"] } }, pageSize: 2 }
        pages: 4
        checks:
          - check: obeys-filter
            later: true
            requirement: paging.filter-kept
            hint: apply the filter to every page, before cutting it

  - id: search/paging/made-up-token
    description: A token that the registry never issued does not break it.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, pageToken: "!${made-up}" }
        expect: { survives: paging.bad-token }
      # Base64 of plain words, of `null` and of `-1`, since many tokens are encoded JSON or offsets.
      - search: { query: { text: "${text}" }, pageToken: bm90IGEgdG9rZW4h }
        expect: { survives: paging.bad-token }
      - search: { query: { text: "${text}" }, pageToken: bnVsbA== }
        expect: { survives: paging.bad-token }
      - search: { query: { text: "${text}" }, pageToken: LTE= }
        expect: { survives: paging.bad-token }
