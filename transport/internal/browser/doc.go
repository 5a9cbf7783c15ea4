// Package browser is what the transports share in a page.
package browser
