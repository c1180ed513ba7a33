version: 1
metadata: {source: simulated}
interactions:
- request:
    method: POST
    uri: /v1/messages
    body: |-
      {
        "max_tokens": 2048,
        "messages": [
          {
            "content": "Write 150 words on growing basil indoors, and save them with save_article at once.",
            "role": "user"
          }
        ],
        "model": "claude-haiku-5-5",
        "stream": true,
        "tools": [
          {
            "description": "Save an article. Write its title before its body.",
            "input_schema": {
              "properties": {
                "article": {
                  "properties": {
                    "body": {
                      "type": "string"
                    },
                    "title": {
                      "type": "string"
                    }
                  },
                  "required": [
                    "title",
                    "body"
                  ],
                  "type": "object"
                },
                "language": {
                  "type": "string"
                }
              },
              "required": [
                "language",
                "article"
              ],
              "type": "object"
            },
            "name": "save_article"
          }
        ]
      }
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [text/event-stream; charset=utf-8]
      x-dojo-simulated: ['true']
    body:
      string: |+
        event: message_start
        data: {"type": "message_start", "message": {"id": "msg_010b92c8af50181ca6e46d2f", "type": "message", "role": "assistant", "model": "claude-haiku-5-5", "content": [], "stop_reason": null, "stop_sequence": null, "stop_details": null, "container": null, "usage": {"input_tokens": 475, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0, "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 0}, "output_tokens": 1, "service_tier": "standard"}, "diagnostics": null}}

        event: ping
        data: {"type": "ping"}

        event: content_block_start
        data: {"type": "content_block_start", "content_block": {"type": "thinking", "thinking": "", "signature": ""}, "index": 0}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "signature_delta", "signature": "e3aaee2d8b6faeffWyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMTBiOTJjOGFmNTAxODFjYTZlNDZkMmYiLDAsMSwiNTRhNzM0YzI4M2FmZjZiOTM5MDViNCIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCI1NjJiMWU1MzEyN2ViYWIzYTE1MzgwIixudWxsXQ=="}, "index": 0}

        event: content_block_stop
        data: {"type": "content_block_stop", "index": 0}

        event: content_block_start
        data: {"type": "content_block_start", "content_block": {"type": "tool_use", "id": "toolu_019b5a10b98086f95161352f", "name": "save_article", "caller": {"type": "direct"}, "input": {}}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": ""}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "{\"language\": \"en"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "\""}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": ", \"article\": {\"t"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "itle\": \"Basil on"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": " a windowsill\", "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "\"body\": \"On day "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "1, water the bas"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "il and turn the "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "pot to the light"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": ". On day 2, wate"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "r the basil and "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "turn the pot to "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "the light. On da"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "y 3, water the b"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "asil and turn th"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "e pot to the lig"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "ht. On day 4, wa"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "ter the basil an"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "d turn the pot t"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "o the light. On "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "day 5, water the"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": " basil and turn "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "the pot to the l"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "ight. On day 6, "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "water the basil "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "and turn the pot"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": " to the light. O"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "n day 7, water t"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "he basil and tur"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "n the pot to the"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": " light. On day 8"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": ", water the basi"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "l and turn the p"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "ot to the light."}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": " On day 9, water"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": " the basil and t"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "urn the pot to t"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "he light. On day"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": " 10, water the b"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "asil and turn th"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "e pot to the lig"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "ht. On day 11, w"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "ater the basil a"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "nd turn the pot "}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "to the light. On"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": " day 12, water t"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "he basil and tur"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": "n the pot to the"}, "index": 1}

        event: content_block_delta
        data: {"type": "content_block_delta", "delta": {"type": "input_json_delta", "partial_json": " light.\"}}"}, "index": 1}

        event: content_block_stop
        data: {"type": "content_block_stop", "index": 1}

        event: message_delta
        data: {"type": "message_delta", "delta": {"stop_reason": "tool_use", "stop_sequence": null, "stop_details": null, "container": null}, "usage": {"input_tokens": 475, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0, "output_tokens": 350, "output_tokens_details": {"thinking_tokens": 60}}}

        event: message_stop
        data: {"type": "message_stop"}

    seconds: [0.42375, 0.42375, 0.42375, 1.17375, 1.17375, 1.17375, 1.17375, 1.254517,
      1.254517, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875,
      4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875,
      4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875,
      4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875,
      4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875,
      4.79875, 4.79875, 4.79875, 4.79875, 4.79875, 4.79875]
