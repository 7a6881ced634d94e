openapi: 3.1.0
info: {title: Shop API, version: "1.0"}
servers:
  - url: /api
paths:
  /products:
    get:
      summary: Search the catalogue
      parameters:
        - {name: q, in: query, schema: {type: string}, example: blend}
      responses:
        "200":
          description: A page of products
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Page"
                  - properties:
                      data: {type: array, items: {$ref: "#/components/schemas/Product"}}
  /products/{product}:
    get:
      summary: Show a product
      parameters:
        - {name: product, in: path, required: true, schema: {type: integer}, example: 1}
      responses:
        "200":
          description: The product
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {$ref: "#/components/schemas/Product"}
  /orders:
    get:
      summary: List the customer's orders
      security: [{token: []}]
      responses:
        "200":
          description: A page of orders
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Page"
                  - properties:
                      data: {type: array, items: {$ref: "#/components/schemas/Order"}}
  /orders/{order}:
    get:
      summary: Show an order with its items
      security: [{token: []}]
      parameters:
        - {name: order, in: path, required: true, schema: {type: integer}}
      responses:
        "200":
          description: The order
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {$ref: "#/components/schemas/Order"}
  /tokens:
    post:
      summary: Sign in
      requestBody:
        required: true
        content:
          application/json:
            example: {email: admin@shop.example, password: password, device: laptop}
      responses:
        "201":
          description: A new token
          content:
            application/json:
              schema:
                type: object
                required: [token]
                properties:
                  token: {type: string, minLength: 20}
    delete:
      summary: Sign out
      security: [{token: []}]
      responses:
        "204": {description: The token is gone}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  schemas:
    Page:
      type: object
      required: [data, links, meta]
    Cents: {type: integer, minimum: 0}
    Product:
      type: object
      additionalProperties: false
      required: [id, sku, name, category, price, in_stock, rating, url]
      properties:
        id: {type: integer}
        sku: {type: string}
        name: {type: string}
        category: {type: string}
        price: {$ref: "#/components/schemas/Cents"}
        in_stock: {type: boolean}
        rating: {type: [number, "null"], minimum: 1, maximum: 5}
        url: {type: string, format: uri}
    Order:
      type: object
      required: [id, number, status, total, placed_at]
      properties:
        id: {type: integer}
        number: {type: string}
        status: {enum: [paid, shipped, delivered, cancelled, refunded]}
        total: {$ref: "#/components/schemas/Cents"}
        placed_at: {type: string, format: date-time}
        items:
          type: array
          items:
            type: object
            required: [name, quantity, unit_price]
            properties:
              name: {type: string}
              quantity: {type: integer, minimum: 1}
              unit_price: {$ref: "#/components/schemas/Cents"}
