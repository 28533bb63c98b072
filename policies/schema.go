package policies

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// enum is a string type that takes only some values.
type enum interface{ values() []string }

// fieldType returns the type of the setting called name inside t.
func fieldType(t reflect.Type, name string) (reflect.Type, bool) {
	if t.Kind() == reflect.Map {
		return t.Elem(), true
	}
	if t.Kind() != reflect.Struct {
		return nil, false
	}
	for f := range t.Fields() {
		if f.Anonymous {
			if inner, ok := fieldType(f.Type, name); ok {
				return inner, true
			}
		} else if f.IsExported() && settingName(f) == name {
			return f.Type, true
		}
	}
	return nil, false
}

func fieldNames(t reflect.Type) []string {
	var names []string
	for _, f := range reflect.VisibleFields(t) {
		if name := settingName(f); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func settingName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// parseScalar converts text to a value of type t, or says what t takes.
func parseScalar(text string, t reflect.Type) (value any, hint string) {
	switch t {
	case reflect.TypeFor[Trigger]():
		if trigger, ok := ParseTrigger(text); ok {
			return trigger, ""
		}
		return nil, Choices(text, TriggerNames())
	case reflect.TypeFor[Duration](), reflect.TypeFor[time.Duration]():
		if d, err := time.ParseDuration(strings.ReplaceAll(text, " ", "")); err == nil && d >= 0 {
			return d, ""
		}
		return nil, "write a length of time with its unit, such as 90s or 2m"
	}
	switch t.Kind() {
	case reflect.Bool:
		if b, ok := parseBool(text); ok {
			return b, ""
		}
		return nil, "write true or false, or on or off"
	case reflect.Int, reflect.Int64:
		if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			return n, ""
		}
		return nil, "write a whole number, in digits only"
	case reflect.Float64:
		if f, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && !math.IsNaN(f) && !math.IsInf(f, 0) {
			return f, ""
		}
		return nil, "write a number, such as 0.5"
	}
	if e, ok := reflect.TypeAssert[enum](reflect.Zero(t)); ok {
		word := strings.ToLower(strings.TrimSpace(text))
		if !slices.Contains(e.values(), word) {
			return nil, Choices(text, e.values())
		}
		return word, ""
	}
	return text, ""
}

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}
