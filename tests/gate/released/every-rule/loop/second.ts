import "./first";
