<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="3.0">
  <object type="Machine" cpuset="0x0000003f" complete_cpuset="0x0000003f" allowed_cpuset="0x0000003f">
    <object type="Package" cpuset="0x0000003f">
      <object type="NUMANode" os_index="0" cpuset="0x0000003f" local_memory="4294967296"/>
      <object type="Core" os_index="0"><object type="PU" os_index="0"/><object type="PU" os_index="1"/></object>
      <object type="Core" os_index="4"><object type="PU" os_index="2"/><object type="PU" os_index="3"/></object>
      <object type="Core" os_index="8"><object type="PU" os_index="4"/></object>
      <object type="Core" os_index="9"><object type="PU" os_index="5"/></object>
    </object>
    <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0300 [1a03:2000] [1a03:2000] 41 00"/>
    <object type="PCIDev" pci_busid="0000:17:00.0" pci_type="0302 [10de:20b0] [10de:134f] a1 00"/>
    <object type="PCIDev" pci_busid="0000:4b:00.0" pci_type="0207 [15b3:101b] [15b3:0007] 00 00">
      <object type="OSDev" name="mlx5_0" osdev_type="48"/>
    </object>
  </object>
  <cpukind cpuset="0x0000000f" forced_efficiency="1"><info name="CoreType" value="IntelCore"/></cpukind>
  <cpukind cpuset="0x00000030" forced_efficiency="0"><info name="CoreType" value="IntelAtom"/></cpukind>
  <info name="HostName" value="laptop"/>
</topology>
