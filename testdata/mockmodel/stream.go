package mockmodel

import (
	"encoding/json"
	"fmt"
	"strings"
)

// StreamedChat turns the nth answer into a stream of chat completion chunks,
// the only form that OpenCode reads.
func StreamedChat(n int, turn Turn) Turn {
	delta, finish := object{"role": "assistant", "content": turn.Text}, "stop"
	if turn.Tool != nil {
		args, _ := json.Marshal(turn.Tool.Args)
		function := object{"name": turn.Tool.Name, "arguments": string(args)}
		delta["tool_calls"], finish = []object{{"index": 0, "id": fmt.Sprint("call_", n), "type": "function", "function": function}}, "tool_calls"
	}
	var body strings.Builder
	for _, choice := range []object{{"index": 0, "delta": delta}, {"index": 0, "delta": object{}, "finish_reason": finish}} {
		chunk, _ := json.Marshal(object{"id": "chat", "model": Model, "choices": []object{choice}})
		fmt.Fprintf(&body, "data: %s\n\n", chunk)
	}
	return Turn{Body: body.String() + "data: [DONE]\n\n"}
}
