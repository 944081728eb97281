export interface Folder {
  entry: { link?: Link } | Folder;
  owner?: User;
}

interface Link {
  target?: Folder;
  author?: User;
}

interface User {
  home?: Folder;
  id: string;
}

export interface Route {
  outward: Stop1;
  back: Stop1;
}

interface Stop1 { next: Stop2 }
interface Stop2 { next: Stop3 }
interface Stop3 { next: Stop4 }
interface Stop4 { next: Stop5 }
interface Stop5 { next: Stop6 }
interface Stop6 { next: Stop7 }
interface Stop7 { next: Stop8 }
interface Stop8 { next: Stop9 }
interface Stop9 { next: Stop10 }
interface Stop10 { next: Stop11 }
interface Stop11 { next: Stop12 }
interface Stop12 { next: Stop13 }
interface Stop13 { next: Stop14 }
interface Stop14 { next: Stop15 }
interface Stop15 { next: Stop16 }
interface Stop16 { next: Stop17 }
interface Stop17 { next: Stop18 }
interface Stop18 { next: Stop19 }
interface Stop19 { next: Stop20 }
interface Stop20 { next: Stop21 }
interface Stop21 { next: Stop22 }
interface Stop22 { next: Stop23 }
interface Stop23 { next: Stop24 }
interface Stop24 { next: Stop25 }
interface Stop25 { next: Stop26 }
interface Stop26 { next: Stop27 }
interface Stop27 { next: Stop28 }
interface Stop28 { next: Stop29 }
interface Stop29 { next: Stop30 }
interface Stop30 { next: Stop31 }
interface Stop31 { next: Stop32 }
interface Stop32 { next: Stop33 }
interface Stop33 { next: Stop34 }
interface Stop34 { id: string }

export interface Parcel {
  weight: number;
}
