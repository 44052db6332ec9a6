# These are the only scenarios that may make a registry ask its peers.
format: 1
scenarios:
  - id: federation/mode/none
    description: The mode `none` is taken.
    steps:
      - search: { query: { text: "${text}" }, federation: none }
        expect: { accepted: federation.modes-accepted }
    needs: [search]

  - id: federation/mode/referrals
    description: The mode `referrals` is taken.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, federation: referrals }
        expect: { accepted: federation.modes-accepted }

  - id: federation/mode/auto
    description: The mode `auto` is taken, even where there is no peer to ask.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, federation: auto }
        expect: { accepted: federation.modes-accepted }

  - id: federation/mode/unknown
    description: A mode that ARD does not define is refused.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" }, federation: "${made-up}" }
        expect: { refused: federation.mode-invalid }

  - id: federation/default/minimal-request
    description: A body with only `query.text` is enough.
    needs: [search]
    steps:
      - search: { query: { text: "${text}" } }
        default-federation: true
        expect: { accepted: search.minimal-request }

  - id: federation/default/like-auto
    description: Leaving `federation` out gives the results of `auto`.
    needs: [results]
    steps:
      - name: auto
        search: { query: { text: "${narrow-text}" }, federation: auto, pageSize: "${large}" }
        pages: 2
      - search: { query: { text: "${narrow-text}" }, pageSize: "${large}" }
        default-federation: true
        pages: 2
        checks:
          - { check: same, of: auto, requirement: federation.default-auto, hint: "the default mode is `auto`" }

  - id: federation/auto/page-size-kept
    description: Under `auto`, there are no more results than `pageSize`.
    needs: [results]
    steps:
      - search: { query: { text: "${text}" }, federation: auto, pageSize: 1 }
        checks:
          - check: fits-page
            requirement: federation.auto-obeys-query
            hint: cut the merged results to `pageSize`
