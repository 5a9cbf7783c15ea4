// Package prediction measures the client: applying frames, drawing, and rolling back.
package prediction
