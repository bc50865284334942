package db

import (
	"database/sql"
	"encoding/binary"
	"math"
	"reflect"
)

// A remembered result is its values one after another, without their types, which its key names. Unlike JSON and gob,
// this keeps every value as it is: NaN, bytes that are no UTF-8, nil beside empty, and pointers to zero.

func encodable(t reflect.Type) bool {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[sql.Scanner]()) { // which may do more than hold a value
		return false
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return encodable(t.Elem())
	case reflect.Map:
		return encodable(t.Key()) && encodable(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() || !encodable(field.Type) {
				return false
			}
		}
		return true
	}
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || zero.CanFloat() || t.Kind() == reflect.Bool || t.Kind() == reflect.String
}

func encode(data []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case v.CanInt():
		return binary.AppendUvarint(data, uint64(v.Int()))
	case v.CanUint():
		return binary.AppendUvarint(data, v.Uint())
	case v.CanFloat():
		return binary.AppendUvarint(data, math.Float64bits(v.Float()))
	case kind == reflect.String:
		return append(binary.AppendUvarint(data, uint64(v.Len())), v.String()...)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			data = encode(data, v.Field(i))
		}
		return data
	case kind != reflect.Array && v.IsZero():
		return append(data, 0)
	case kind == reflect.Bool:
		return append(data, 1)
	case kind == reflect.Pointer:
		return encode(append(data, 1), v.Elem())
	}
	data = binary.AppendUvarint(data, uint64(v.Len())+1)
	if v.Kind() == reflect.Map {
		for key, value := range v.Seq2() {
			data = encode(encode(data, key), value)
		}
		return data
	}
	for i := range v.Len() {
		data = encode(data, v.Index(i))
	}
	return data
}

// decode sets v from the start of data, and returns the rest.
func decode(data []byte, v reflect.Value) []byte {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			data = decode(data, v.Field(i))
		}
		return data
	}
	n, size := binary.Uvarint(data)
	data = data[size:]
	switch kind := v.Kind(); {
	case n == 0:
		v.SetZero()
	case v.CanInt():
		v.SetInt(int64(n))
	case v.CanUint():
		v.SetUint(n)
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(n))
	case kind == reflect.String:
		v.SetString(string(data[:n]))
		return data[n:]
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decode(data, v.Elem())
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range n - 1 {
			key := reflect.New(v.Type().Key()).Elem()
			value := reflect.New(v.Type().Elem()).Elem()
			data = decode(decode(data, key), value)
			v.SetMapIndex(key, value)
		}
	default:
		if kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), int(n-1), int(n-1)))
		}
		for i := range v.Len() {
			data = decode(data, v.Index(i))
		}
	}
	return data
}
