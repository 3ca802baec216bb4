#pragma once

namespace exporter {

extern const char* const kVersion;
extern const char* const kRevision;  // the commit when the build was configured, or "unknown"

}  // namespace exporter
