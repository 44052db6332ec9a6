openapi: 3.1.0
info: {title: Many forms, version: "1"}
servers: [{url: /v1}]
paths:
  /agents/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, pattern: ^urn}}
    get:
      deprecated: true
      parameters:
        - {$ref: '#/components/parameters/Size'}
      responses:
        2XX:
          headers: {ETag: {schema: {type: string}}}
          content:
            application/json:
              schema:
                oneOf:
                  - {type: object, required: [items], properties: {items: {type: array, minItems: 1}}}
                  - {type: object, properties: {total: {enum: [1, 2]}}, additionalProperties: false}
                  - {type: [string, "null"], maxLength: 3}
        default:
          content:
            application/json:
              schema: {allOf: [{$ref: '#/components/schemas/Tree'}, {required: [code], minProperties: 1}]}
components:
  parameters:
    Size: {name: pageSize, in: query, schema: {type: integer, minimum: 1, maximum: 9, default: 5}}
  schemas:
    Tree:
      properties:
        code: {const: 1, anyOf: [{minimum: 0}, {minimum: 2, exclusiveMaximum: 4}]}
        more: {$ref: '#/components/schemas/Tree'}
        none: false
