version: 1
metadata: {source: simulated}
interactions:
- request:
    method: POST
    uri: /v1/messages
    body: |-
      {
        "max_tokens": 4096,
        "messages": [
          {
            "content": "Remind me about the dentist 103 days from now.",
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
          },
          {
            "description": "Adds a duration to a date and time. Use it for any date arithmetic, instead of counting days yourself. The result is in ISO 8601.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {
                "amount": {
                  "description": "How many units to add. Negative goes back in time.",
                  "type": "integer"
                },
                "start": {
                  "description": "A date and time in ISO 8601, such as 2027-01-15T09:30:00.",
                  "type": "string"
                },
                "unit": {
                  "description": "The unit.",
                  "enum": [
                    "minutes",
                    "hours",
                    "days",
                    "weeks"
                  ],
                  "type": "string"
                }
              },
              "required": [
                "start",
                "amount",
                "unit"
              ],
              "type": "object"
            },
            "name": "add_duration_to_datetime"
          },
          {
            "description": "Sets a reminder for the user. Use it once you know the exact date and time. It returns a confirmation, or an error if that time has passed.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {
                "at": {
                  "description": "A date and time in ISO 8601, such as 2027-01-15T09:30:00.",
                  "type": "string"
                },
                "text": {
                  "description": "What to remind the user of.",
                  "type": "string"
                }
              },
              "required": [
                "text",
                "at"
              ],
              "type": "object"
            },
            "name": "set_reminder"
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
          "id": "msg_01ac749ed228a8992fb25bb9",
          "type": "message",
          "role": "assistant",
          "model": "claude-haiku-5-5",
          "content": [
            {
              "type": "thinking",
              "thinking": "",
              "signature": "5f4011ee2607847dWyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMWFjNzQ5ZWQyMjhhODk5MmZiMjViYjkiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCJhOGVjZTFlMzg4MWQ0YmI1YjM5NGE3IixudWxsXQ=="
            },
            {
              "type": "text",
              "text": "First I need today's date.",
              "citations": null
            },
            {
              "type": "tool_use",
              "id": "toolu_01aefb4131acf0ea2250dc63",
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
            "input_tokens": 867,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "cache_creation": {
              "ephemeral_5m_input_tokens": 0,
              "ephemeral_1h_input_tokens": 0
            },
            "output_tokens": 89,
            "output_tokens_details": {
              "thinking_tokens": 60
            },
            "service_tier": "standard"
          },
          "diagnostics": null
        }
    seconds: [1.55585]
- request:
    method: POST
    uri: /v1/messages
    body: |-
      {
        "max_tokens": 4096,
        "messages": [
          {
            "content": "Remind me about the dentist 103 days from now.",
            "role": "user"
          },
          {
            "content": [
              {
                "signature": "5f4011ee2607847dWyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMWFjNzQ5ZWQyMjhhODk5MmZiMjViYjkiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCJhOGVjZTFlMzg4MWQ0YmI1YjM5NGE3IixudWxsXQ==",
                "thinking": "",
                "type": "thinking"
              },
              {
                "citations": null,
                "text": "First I need today's date.",
                "type": "text"
              },
              {
                "caller": {
                  "type": "direct"
                },
                "id": "toolu_01aefb4131acf0ea2250dc63",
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
                "tool_use_id": "toolu_01aefb4131acf0ea2250dc63",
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
          },
          {
            "description": "Adds a duration to a date and time. Use it for any date arithmetic, instead of counting days yourself. The result is in ISO 8601.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {
                "amount": {
                  "description": "How many units to add. Negative goes back in time.",
                  "type": "integer"
                },
                "start": {
                  "description": "A date and time in ISO 8601, such as 2027-01-15T09:30:00.",
                  "type": "string"
                },
                "unit": {
                  "description": "The unit.",
                  "enum": [
                    "minutes",
                    "hours",
                    "days",
                    "weeks"
                  ],
                  "type": "string"
                }
              },
              "required": [
                "start",
                "amount",
                "unit"
              ],
              "type": "object"
            },
            "name": "add_duration_to_datetime"
          },
          {
            "description": "Sets a reminder for the user. Use it once you know the exact date and time. It returns a confirmation, or an error if that time has passed.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {
                "at": {
                  "description": "A date and time in ISO 8601, such as 2027-01-15T09:30:00.",
                  "type": "string"
                },
                "text": {
                  "description": "What to remind the user of.",
                  "type": "string"
                }
              },
              "required": [
                "text",
                "at"
              ],
              "type": "object"
            },
            "name": "set_reminder"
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
          "id": "msg_01f83047c66ef3eeefb40a29",
          "type": "message",
          "role": "assistant",
          "model": "claude-haiku-5-5",
          "content": [
            {
              "type": "thinking",
              "thinking": "",
              "signature": "7a0f295fcaa09483WyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMWY4MzA0N2M2NmVmM2VlZWZiNDBhMjkiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCJlYjJlNTgxNmIxMDhmMDIyZDQwMDdmIiwiNzY5OTIzNDc1YWE1MzZjYTMzZjQ1YiJd"
            },
            {
              "type": "tool_use",
              "id": "toolu_0152b7fefee28ea2ff61416c",
              "name": "add_duration_to_datetime",
              "caller": {
                "type": "direct"
              },
              "input": {
                "start": "2027-01-15T09:30:00",
                "amount": 103,
                "unit": "days"
              }
            }
          ],
          "stop_reason": "tool_use",
          "stop_sequence": null,
          "stop_details": null,
          "container": null,
          "usage": {
            "input_tokens": 958,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "cache_creation": {
              "ephemeral_5m_input_tokens": 0,
              "ephemeral_1h_input_tokens": 0
            },
            "output_tokens": 127,
            "output_tokens_details": {
              "thinking_tokens": 60
            },
            "service_tier": "standard"
          },
          "diagnostics": null
        }
    seconds: [2.0354]
- request:
    method: POST
    uri: /v1/messages
    body: |-
      {
        "max_tokens": 4096,
        "messages": [
          {
            "content": "Remind me about the dentist 103 days from now.",
            "role": "user"
          },
          {
            "content": [
              {
                "signature": "5f4011ee2607847dWyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMWFjNzQ5ZWQyMjhhODk5MmZiMjViYjkiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCJhOGVjZTFlMzg4MWQ0YmI1YjM5NGE3IixudWxsXQ==",
                "thinking": "",
                "type": "thinking"
              },
              {
                "citations": null,
                "text": "First I need today's date.",
                "type": "text"
              },
              {
                "caller": {
                  "type": "direct"
                },
                "id": "toolu_01aefb4131acf0ea2250dc63",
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
                "tool_use_id": "toolu_01aefb4131acf0ea2250dc63",
                "type": "tool_result"
              }
            ],
            "role": "user"
          },
          {
            "content": [
              {
                "signature": "7a0f295fcaa09483WyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMWY4MzA0N2M2NmVmM2VlZWZiNDBhMjkiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCJlYjJlNTgxNmIxMDhmMDIyZDQwMDdmIiwiNzY5OTIzNDc1YWE1MzZjYTMzZjQ1YiJd",
                "thinking": "",
                "type": "thinking"
              },
              {
                "caller": {
                  "type": "direct"
                },
                "id": "toolu_0152b7fefee28ea2ff61416c",
                "input": {
                  "amount": 103,
                  "start": "2027-01-15T09:30:00",
                  "unit": "days"
                },
                "name": "add_duration_to_datetime",
                "type": "tool_use"
              }
            ],
            "role": "assistant"
          },
          {
            "content": [
              {
                "content": "2027-04-28T09:30:00",
                "tool_use_id": "toolu_0152b7fefee28ea2ff61416c",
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
          },
          {
            "description": "Adds a duration to a date and time. Use it for any date arithmetic, instead of counting days yourself. The result is in ISO 8601.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {
                "amount": {
                  "description": "How many units to add. Negative goes back in time.",
                  "type": "integer"
                },
                "start": {
                  "description": "A date and time in ISO 8601, such as 2027-01-15T09:30:00.",
                  "type": "string"
                },
                "unit": {
                  "description": "The unit.",
                  "enum": [
                    "minutes",
                    "hours",
                    "days",
                    "weeks"
                  ],
                  "type": "string"
                }
              },
              "required": [
                "start",
                "amount",
                "unit"
              ],
              "type": "object"
            },
            "name": "add_duration_to_datetime"
          },
          {
            "description": "Sets a reminder for the user. Use it once you know the exact date and time. It returns a confirmation, or an error if that time has passed.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {
                "at": {
                  "description": "A date and time in ISO 8601, such as 2027-01-15T09:30:00.",
                  "type": "string"
                },
                "text": {
                  "description": "What to remind the user of.",
                  "type": "string"
                }
              },
              "required": [
                "text",
                "at"
              ],
              "type": "object"
            },
            "name": "set_reminder"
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
          "id": "msg_01402e736afaeafefd378a8c",
          "type": "message",
          "role": "assistant",
          "model": "claude-haiku-5-5",
          "content": [
            {
              "type": "thinking",
              "thinking": "",
              "signature": "6178f205d2af9883WyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMTQwMmU3MzZhZmFlYWZlZmQzNzhhOGMiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCIwOGQzMGY4YWYwOTA1Mjc3NGY1ZDgxIiwiOTE5MTliMDU0YWNlZTc3OTE3NWNkMSJd"
            },
            {
              "type": "tool_use",
              "id": "toolu_0186b774cabda0bd85a4ae2c",
              "name": "set_reminder",
              "caller": {
                "type": "direct"
              },
              "input": {
                "text": "Dentist",
                "at": "2027-04-28T09:30:00"
              }
            }
          ],
          "stop_reason": "tool_use",
          "stop_sequence": null,
          "stop_details": null,
          "container": null,
          "usage": {
            "input_tokens": 1085,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "cache_creation": {
              "ephemeral_5m_input_tokens": 0,
              "ephemeral_1h_input_tokens": 0
            },
            "output_tokens": 117,
            "output_tokens_details": {
              "thinking_tokens": 60
            },
            "service_tier": "standard"
          },
          "diagnostics": null
        }
    seconds: [1.91675]
- request:
    method: POST
    uri: /v1/messages
    body: |-
      {
        "max_tokens": 4096,
        "messages": [
          {
            "content": "Remind me about the dentist 103 days from now.",
            "role": "user"
          },
          {
            "content": [
              {
                "signature": "5f4011ee2607847dWyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMWFjNzQ5ZWQyMjhhODk5MmZiMjViYjkiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCJhOGVjZTFlMzg4MWQ0YmI1YjM5NGE3IixudWxsXQ==",
                "thinking": "",
                "type": "thinking"
              },
              {
                "citations": null,
                "text": "First I need today's date.",
                "type": "text"
              },
              {
                "caller": {
                  "type": "direct"
                },
                "id": "toolu_01aefb4131acf0ea2250dc63",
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
                "tool_use_id": "toolu_01aefb4131acf0ea2250dc63",
                "type": "tool_result"
              }
            ],
            "role": "user"
          },
          {
            "content": [
              {
                "signature": "7a0f295fcaa09483WyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMWY4MzA0N2M2NmVmM2VlZWZiNDBhMjkiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCJlYjJlNTgxNmIxMDhmMDIyZDQwMDdmIiwiNzY5OTIzNDc1YWE1MzZjYTMzZjQ1YiJd",
                "thinking": "",
                "type": "thinking"
              },
              {
                "caller": {
                  "type": "direct"
                },
                "id": "toolu_0152b7fefee28ea2ff61416c",
                "input": {
                  "amount": 103,
                  "start": "2027-01-15T09:30:00",
                  "unit": "days"
                },
                "name": "add_duration_to_datetime",
                "type": "tool_use"
              }
            ],
            "role": "assistant"
          },
          {
            "content": [
              {
                "content": "2027-04-28T09:30:00",
                "tool_use_id": "toolu_0152b7fefee28ea2ff61416c",
                "type": "tool_result"
              }
            ],
            "role": "user"
          },
          {
            "content": [
              {
                "signature": "6178f205d2af9883WyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMTQwMmU3MzZhZmFlYWZlZmQzNzhhOGMiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCIwOGQzMGY4YWYwOTA1Mjc3NGY1ZDgxIiwiOTE5MTliMDU0YWNlZTc3OTE3NWNkMSJd",
                "thinking": "",
                "type": "thinking"
              },
              {
                "caller": {
                  "type": "direct"
                },
                "id": "toolu_0186b774cabda0bd85a4ae2c",
                "input": {
                  "at": "2027-04-28T09:30:00",
                  "text": "Dentist"
                },
                "name": "set_reminder",
                "type": "tool_use"
              }
            ],
            "role": "assistant"
          },
          {
            "content": [
              {
                "content": "Reminder set for 2027-04-28T09:30:00: Dentist",
                "tool_use_id": "toolu_0186b774cabda0bd85a4ae2c",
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
          },
          {
            "description": "Adds a duration to a date and time. Use it for any date arithmetic, instead of counting days yourself. The result is in ISO 8601.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {
                "amount": {
                  "description": "How many units to add. Negative goes back in time.",
                  "type": "integer"
                },
                "start": {
                  "description": "A date and time in ISO 8601, such as 2027-01-15T09:30:00.",
                  "type": "string"
                },
                "unit": {
                  "description": "The unit.",
                  "enum": [
                    "minutes",
                    "hours",
                    "days",
                    "weeks"
                  ],
                  "type": "string"
                }
              },
              "required": [
                "start",
                "amount",
                "unit"
              ],
              "type": "object"
            },
            "name": "add_duration_to_datetime"
          },
          {
            "description": "Sets a reminder for the user. Use it once you know the exact date and time. It returns a confirmation, or an error if that time has passed.",
            "input_schema": {
              "additionalProperties": false,
              "properties": {
                "at": {
                  "description": "A date and time in ISO 8601, such as 2027-01-15T09:30:00.",
                  "type": "string"
                },
                "text": {
                  "description": "What to remind the user of.",
                  "type": "string"
                }
              },
              "required": [
                "text",
                "at"
              ],
              "type": "object"
            },
            "name": "set_reminder"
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
          "id": "msg_011647ffa8d5086615a685d0",
          "type": "message",
          "role": "assistant",
          "model": "claude-haiku-5-5",
          "content": [
            {
              "type": "thinking",
              "thinking": "",
              "signature": "7e173b3d3edfeba5WyJjbGF1ZGUtaGFpa3UtNS01IiwiZTNiMGM0NDI5OGZjMWMxNDlhZmJmNCIsIm1zZ18wMTE2NDdmZmE4ZDUwODY2MTVhNjg1ZDAiLDAsMSwiY2YyNWRjNzcwNWI2MjIyZTYzZDMwYiIsIjRmNTNjZGExOGMyYmFhMGMwMzU0YmIiLCIyYzFlZmE5Njc0Y2QwMGI0M2M4NGRkIiwiOGFmNWVjYTg5MTYyOGRlZTZkZjIxMCJd"
            },
            {
              "type": "text",
              "text": "I will remind you on 2027-04-28.",
              "citations": null
            }
          ],
          "stop_reason": "end_turn",
          "stop_sequence": null,
          "stop_details": null,
          "container": null,
          "usage": {
            "input_tokens": 1210,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "cache_creation": {
              "ephemeral_5m_input_tokens": 0,
              "ephemeral_1h_input_tokens": 0
            },
            "output_tokens": 79,
            "output_tokens_details": {
              "thinking_tokens": 60
            },
            "service_tier": "standard"
          },
          "diagnostics": null
        }
    seconds: [1.448]
