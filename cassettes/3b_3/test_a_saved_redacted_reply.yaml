version: 1
metadata: {source: simulated}
interactions:
- request:
    method: POST
    uri: /v1/messages
    body: |-
      {
        "max_tokens": 4000,
        "messages": [
          {
            "content": "Why?",
            "role": "user"
          }
        ],
        "model": "claude-haiku-5-5",
        "thinking": {
          "display": "summarized",
          "type": "adaptive"
        }
      }
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
      x-dojo-simulated: ['true']
    body:
      string: |-
        {
          "id": "msg_01aa27162d7550227fce1f80",
          "type": "message",
          "role": "assistant",
          "model": "claude-haiku-5-5",
          "content": [
            {
              "type": "thinking",
              "thinking": "Start with hall 1.",
              "signature": "5b9e1b70d26c427bWyJjbGF1ZGUtaGFpa3UtNS01IiwiYzMzZWViYzBiZDU0NWQwYzNmMDU4OSIsIm1zZ18wMWFhMjcxNjJkNzU1MDIyN2ZjZTFmODAiLDAsMiwiNGY1M2NkYTE4YzJiYWEwYzAzNTRiYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCIzMzcxMDdlYTRhYTZhOTcxMzQ4MzczIixudWxsXQ=="
            },
            {
              "type": "redacted_thinking",
              "data": "c6728e3d88bc5f19WyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMWFhMjcxNjJkNzU1MDIyN2ZjZTFmODAiLDEsMiwiNGY1M2NkYTE4YzJiYWEwYzAzNTRiYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCIzMzcxMDdlYTRhYTZhOTcxMzQ4MzczIiwiNmJiM2EwMjMyZDZmNGFiMGJiNDcxOCJd"
            },
            {
              "type": "text",
              "text": "There are 200 trays.",
              "citations": null
            }
          ],
          "stop_reason": "end_turn",
          "stop_sequence": null,
          "stop_details": null,
          "container": null,
          "usage": {
            "input_tokens": 10,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "cache_creation": {
              "ephemeral_5m_input_tokens": 0,
              "ephemeral_1h_input_tokens": 0
            },
            "output_tokens": 129,
            "output_tokens_details": {
              "thinking_tokens": 120
            },
            "service_tier": "standard"
          },
          "diagnostics": null
        }
    seconds: [2.013]
