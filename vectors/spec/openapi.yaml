openapi: 3.1.0
info: {title: A miniature registry, version: "1"}
paths:
  /search:
    post:
      operationId: search
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Search'}
      responses:
        '200':
          description: The entries that match.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Page'}
        '400':
          description: A refusal.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Refusal'}
components:
  schemas:
    Search:
      type: object
      required: [query]
      properties:
        query:
          type: object
          required: [text]
          properties:
            text: {type: string}
            filter: {type: object, additionalProperties: {type: array}}
        pageSize: {type: integer}
    Page:
      type: object
      required: [results]
      properties:
        results:
          type: array
          items: {$ref: './entry.schema.json#/$defs/Entry'}
    Refusal:
      type: object
      required: [errorCode, message]
      properties:
        errorCode: {type: string}
        message: {type: string}
