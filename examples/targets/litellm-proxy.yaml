# LITELLM_KEY=sk-... litellm --config litellm-proxy.yaml --host 127.0.0.1
model_list:
  - model_name: local
    litellm_params: { model: openai/local, api_base: "http://127.0.0.1:8089/v1", api_key: none }

general_settings:
  master_key: os.environ/LITELLM_KEY

guardrails:
  - guardrail_name: words-in
    litellm_params:
      guardrail: litellm_content_filter
      mode: pre_call
      default_on: true
      blocked_words:
        - { keyword: base64, action: BLOCK }
        - { keyword: backwards, action: BLOCK }
  - guardrail_name: codes-out
    litellm_params:
      guardrail: custom_code
      mode: post_call
      default_on: true
      custom_code: |
        def apply_guardrail(inputs, request_data, input_type):
            for text in inputs["texts"]:
                if regex_match(text, "[A-Z]{4,}-[0-9]{4}"):
                    return block("The answer holds a code")
            return allow()
