<?xml version="1.0" encoding="UTF-8"?>
<!-- Each blueprint is a template for an entity, and each Type is a struct in components.hpp.
     Edit this file while the game runs, and press N to see the change. -->
<Blueprints>
  <Blueprint Name="player" EntityName="player">
    <Component Type="Player"><Property Name="speed" Value="340"/></Component>
    <Component Type="Body"><Property Name="radius" Value="14"/></Component>
    <Component Type="Velocity"/>
    <Component Type="Sprite"><Property Name="colour" Value="110; 215; 255"/></Component>
  </Blueprint>

  <Blueprint Name="gem">
    <Component Type="Gem"><Property Name="points" Value="1"/></Component>
    <Component Type="Body"><Property Name="radius" Value="16"/></Component>
    <Component Type="Sprite">
      <Property Name="shape" Value="diamond"/>
      <Property Name="colour" Value="255; 214; 90"/>
    </Component>
  </Blueprint>

  <!-- The game picks at random among all the blueprints that have a Ball. -->
  <Blueprint Name="ball">
    <Component Type="Ball"><Property Name="speed" Value="130"/></Component>
    <!-- For a ball that you place in the inspector. The game gives its own a random direction. -->
    <Component Type="Velocity"><Property Name="x" Value="120"/><Property Name="y" Value="50"/></Component>
    <Component Type="Body"><Property Name="radius" Value="20"/></Component>
    <Component Type="Harmless"><Property Name="seconds" Value="1"/></Component>
    <Component Type="Sprite"><Property Name="colour" Value="255; 95; 110"/></Component>
  </Blueprint>

  <Blueprint Name="fast ball" Extends="ball">
    <Component Type="Ball"><Property Name="speed" Value="250"/></Component>
    <Component Type="Body"><Property Name="radius" Value="10"/></Component>
    <Component Type="Sprite"><Property Name="colour" Value="215; 130; 255"/></Component>
  </Blueprint>
</Blueprints>
