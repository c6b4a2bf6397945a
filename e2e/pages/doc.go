// Package pages looks at every page of the console in a browser, with names of the greatest length.
package pages
