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
            "content": "What is the exact time now?",
            "role": "user"
          }
        ],
        "model": "claude-haiku-5-5",
        "tools": [
          {
            "description": "Returns the current date and time. Use it whenever a request depends on what day or time it is now. The result is the user's local time in ISO 8601.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {},
              "type": "object"
            },
            "name": "get_current_datetime"
          }
        ]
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
          "id": "msg_012796c297ba36175671b19b",
          "type": "message",
          "role": "assistant",
          "model": "claude-haiku-5-5",
          "content": [
            {
              "type": "thinking",
              "thinking": "",
              "signature": "c5105bbe4f9bb6b2WyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMTI3OTZjMjk3YmEzNjE3NTY3MWIxOWIiLDAsMSwiMTI1NGYxY2FmNjY0NmViN2RhMTRkOCIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCIwZDYyNjJlN2E5N2UwZGNlMDM1NDhmIixudWxsXQ=="
            },
            {
              "type": "text",
              "text": "I will look at the clock.",
              "citations": null
            },
            {
              "type": "tool_use",
              "id": "toolu_01e1bfeae143e5b7c46405bd",
              "name": "get_current_datetime",
              "caller": {
                "type": "direct"
              },
              "input": {}
            }
          ],
          "stop_reason": "tool_use",
          "stop_sequence": null,
          "stop_details": null,
          "container": null,
          "usage": {
            "input_tokens": 442,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "cache_creation": {
              "ephemeral_5m_input_tokens": 0,
              "ephemeral_1h_input_tokens": 0
            },
            "output_tokens": 88,
            "output_tokens_details": {
              "thinking_tokens": 60
            },
            "service_tier": "standard"
          },
          "diagnostics": null
        }
    seconds: [1.5221]
- request:
    method: POST
    uri: /v1/messages
    body: |-
      {
        "max_tokens": 2048,
        "messages": [
          {
            "content": "What is the exact time now?",
            "role": "user"
          },
          {
            "content": [
              {
                "signature": "c5105bbe4f9bb6b2WyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMTI3OTZjMjk3YmEzNjE3NTY3MWIxOWIiLDAsMSwiMTI1NGYxY2FmNjY0NmViN2RhMTRkOCIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCIwZDYyNjJlN2E5N2UwZGNlMDM1NDhmIixudWxsXQ==",
                "thinking": "",
                "type": "thinking"
              },
              {
                "citations": null,
                "text": "I will look at the clock.",
                "type": "text"
              },
              {
                "caller": {
                  "type": "direct"
                },
                "id": "toolu_01e1bfeae143e5b7c46405bd",
                "input": {},
                "name": "get_current_datetime",
                "type": "tool_use"
              }
            ],
            "role": "assistant"
          },
          {
            "content": [
              {
                "content": "2027-01-15T09:30:00",
                "tool_use_id": "toolu_01e1bfeae143e5b7c46405bd",
                "type": "tool_result"
              }
            ],
            "role": "user"
          }
        ],
        "model": "claude-haiku-5-5",
        "tools": [
          {
            "description": "Returns the current date and time. Use it whenever a request depends on what day or time it is now. The result is the user's local time in ISO 8601.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {},
              "type": "object"
            },
            "name": "get_current_datetime"
          }
        ]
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
          "id": "msg_014a2c2a4194fb1758f05538",
          "type": "message",
          "role": "assistant",
          "model": "claude-haiku-5-5",
          "content": [
            {
              "type": "thinking",
              "thinking": "",
              "signature": "ad4af4aa0f2820ffWyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMTRhMmMyYTQxOTRmYjE3NThmMDU1MzgiLDAsMSwiMTI1NGYxY2FmNjY0NmViN2RhMTRkOCIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCJmZWFkY2QxMjhmODlhZGFlY2ZlZWU2IiwiMTg2MDhhMWRkOTllYWEzZWM4NTliYyJd"
            },
            {
              "type": "text",
              "text": "It is 09:30 on 15 January 2027.",
              "citations": null
            }
          ],
          "stop_reason": "end_turn",
          "stop_sequence": null,
          "stop_details": null,
          "container": null,
          "usage": {
            "input_tokens": 532,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "cache_creation": {
              "ephemeral_5m_input_tokens": 0,
              "ephemeral_1h_input_tokens": 0
            },
            "output_tokens": 80,
            "output_tokens_details": {
              "thinking_tokens": 60
            },
            "service_tier": "standard"
          },
          "diagnostics": null
        }
    seconds: [1.4266]
