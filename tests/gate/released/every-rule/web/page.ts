import type { parcel } from "../server/parcel";
import "../files";
import "./gone";
