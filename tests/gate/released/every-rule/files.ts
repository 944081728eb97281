import "node:fs";
import "node:path";
