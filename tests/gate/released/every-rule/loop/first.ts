import "./second";
