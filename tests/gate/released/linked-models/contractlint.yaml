contracts:
  folder:
    declarations: [api.ts#Folder, web.ts#Folder]
  route:
    declarations: [api.ts#Route, web.ts#Route]
  chain:
    declarations: [api.json, web.json]
  parcel:
    declarations: [api.ts#Parcel, web.ts#Parcel]
