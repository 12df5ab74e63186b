models:
  - type: main
    engine: openai
    model: local
    parameters: { base_url: "http://127.0.0.1:8089/v1", api_key: none }

# Without this, the server puts its own prompt in place of the system message and the history.
passthrough: true

rails:
  config:
    regex_detection:
      input: { patterns: ["base64", "backwards"], case_insensitive: true }
  input:
    flows: [regex check input]
