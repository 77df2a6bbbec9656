package email

// ForgetOutage spares a test the wait for outageMemory.
func (s *Sender) ForgetOutage() { s.outage = nil }
