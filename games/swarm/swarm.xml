<?xml version="1.0" encoding="UTF-8"?>
<!-- Every entity of swarm. Distances are in pixels of a 1280 by 720 arena, and times in ticks.
     This file is compiled into the game. To try changes as you play, give a copy to the game's
     blueprints flag. -->
<Blueprints>
  <Blueprint Name="player" EntityName="player">
    <Component Type="Player"/>
    <Component Type="Position" Value="300; 360"/>
    <Component Type="Velocity"/>
    <Component Type="Sprite" Value="player"/>
  </Blueprint>

  <!-- Its hive chooses each of these values. -->
  <Blueprint Name="baddie">
    <Component Type="Baddie"/>
    <Component Type="Position"/>
    <Component Type="Velocity"/>
    <Component Type="Agility"/>
    <Component Type="Lifetime"/>
  </Blueprint>

  <Blueprint Name="shockwave">
    <Component Type="Shockwave"/>
    <Component Type="Position"/>
    <Component Type="Lifetime" Value="36"/>
  </Blueprint>

  <Blueprint Name="island" EntityName="island">
    <Component Type="Solid" Value="256; 312"/>
    <Component Type="Sprite" Value="island"/>
  </Blueprint>

  <!-- A bridge has no sprite. The posts at its corners are the only sign that it is there. -->
  <Blueprint Name="bridge" EntityName="bridge">
    <Component Type="Solid" Value="80; 44"/>
    <Component Type="Bridge"/>
  </Blueprint>

  <Blueprint Name="post">
    <Component Type="Sprite" Value="post"/>
  </Blueprint>

  <Blueprint Name="hive">
    <Component Type="Hive"/>
    <Component Type="Velocity" Value="1.5; 0"/>
    <Component Type="Sprite" Value="hive"/>
  </Blueprint>

  <Blueprint Name="level" EntityName="level">
    <Children>
      <Blueprint Extends="island"><Component Type="Position" Value="304; 360"/></Blueprint>
      <Blueprint Extends="island"><Component Type="Position" Value="976; 360"/></Blueprint>

      <Blueprint Extends="bridge"><Component Type="Position" Value="640; 190"/></Blueprint>
      <Blueprint Extends="post"><Component Type="Position" Value="560; 146"/></Blueprint>
      <Blueprint Extends="post"><Component Type="Position" Value="560; 234"/></Blueprint>
      <Blueprint Extends="post"><Component Type="Position" Value="720; 146"/></Blueprint>
      <Blueprint Extends="post"><Component Type="Position" Value="720; 234"/></Blueprint>

      <Blueprint Extends="bridge"><Component Type="Position" Value="640; 530"/></Blueprint>
      <Blueprint Extends="post"><Component Type="Position" Value="560; 486"/></Blueprint>
      <Blueprint Extends="post"><Component Type="Position" Value="560; 574"/></Blueprint>
      <Blueprint Extends="post"><Component Type="Position" Value="720; 486"/></Blueprint>
      <Blueprint Extends="post"><Component Type="Position" Value="720; 574"/></Blueprint>

      <Blueprint Name="gem">
        <Component Type="Gem"/>
        <Component Type="Position" Value="1000; 260"/>
        <Component Type="Sprite" Value="gem"/>
      </Blueprint>

      <Blueprint Extends="hive">
        <Component Type="Position" Value="12; 12"/>
      </Blueprint>
      <Blueprint Extends="hive">
        <Component Type="Hive" Value="1"/>
        <Component Type="Position" Value="1000; 12"/>
      </Blueprint>
      <Blueprint Extends="hive">
        <Component Type="Hive" Value="2"/>
        <Component Type="Position" Value="1268; 708"/>
        <Component Type="Velocity" Value="-1.5; 0"/>
      </Blueprint>
      <Blueprint Extends="hive">
        <Component Type="Hive" Value="3"/>
        <Component Type="Position" Value="280; 708"/>
        <Component Type="Velocity" Value="-1.5; 0"/>
      </Blueprint>
    </Children>
  </Blueprint>
</Blueprints>
