// Package ledger turns the records of jobs into hours and money.
//
// A change to a record is booked as Steps in what someone holds. A Tally adds those up, beside the Terms of
// the time, into each day's Entries. A Statement prices the entries of a month, and a Book says how far all this has got.
package ledger
